"""Starts jglean on this system or under wine, and puts its answers into a form that both share."""

import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import psutil  # type: ignore

# Only a hang gets this far.
PATIENCE_SECONDS = 300
# All processes that stem from one jglean inherit this variable.
MARK = "JGLEAN_CHECKED_IN"


@dataclass
class System:
    name: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    is_wine: bool = False
    # Whether its code page has the letters of the user's name and of the project's.
    spells_cyrillic: bool = True

    @property
    def is_windows(self) -> bool:
        return self.is_wine or os.name == "nt"

    def path(self, path: Path) -> str:
        return wine_path(path) if self.is_wine else str(path)

    def uri(self, path: Path) -> str:
        """As VS Code spells it, with a small drive letter and an escaped colon."""
        if not self.is_windows:
            return path.as_uri()
        text = self.path(path).replace("\\", "/")
        return "file:///" + quote(text[0].lower() + text[1:])

    def portable(self, answer: Any, root: Path) -> Any:
        """Takes the places of the project and the cache, and the separator, out of each path."""
        if isinstance(answer, dict):
            return {key: self.portable(value, root) for key, value in answer.items()}
        if isinstance(answer, list):
            return [self.portable(value, root) for value in answer]
        if isinstance(answer, str) and answer.endswith((".java", ".txt")):
            start = self.path(root)
            if answer.lower().startswith(start.lower()):
                answer = "." + answer[len(start) :]
            return answer.replace("\\", "/").split("/jglean/revisions/")[-1]
        return answer

    @contextmanager
    def start(self, root: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """What it prints as errors goes to `log_of(root)`."""
        with log_of(root).open("wb") as log:
            process = subprocess.Popen(
                [*self.command, *arguments],
                cwd=root,
                env={**os.environ, **self.variables, MARK: root.parent.name},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        with process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, root: Path, *arguments: str, status: int = 0) -> str:
        with self.start(root, *arguments) as process:
            output = process.communicate(timeout=PATIENCE_SECONDS)[0].decode()
        assert process.returncode == status, f"{arguments} ended with {process.returncode}"
        return output

    def ask(self, root: Path, *arguments: str) -> Any:
        return self.portable(json.loads(self.run(root, *arguments, "--format=json")), root)


class Messages:
    """Reads from a pipe in the background, so that silence can end in an error."""

    def __init__(self, pipe: IO[bytes] | None, read: Callable[[IO[bytes]], bytes]) -> None:
        assert pipe
        self.queue: queue.Queue[bytes] = queue.Queue()
        # The thread has a copy of its own, which nobody closes while it reads.
        copy = os.fdopen(os.dup(pipe.fileno()), "rb")

        def read_all() -> None:
            with copy:
                while message := read(copy):
                    self.queue.put(message)
            self.queue.put(b"")

        threading.Thread(target=read_all, daemon=True).start()

    def next(self) -> Any:
        message = self.queue.get(timeout=PATIENCE_SECONDS)
        assert message, "jglean has ended"
        return json.loads(message)


class Editor:
    """A client of the language server."""

    def __init__(self, server: subprocess.Popen[bytes], root_uri: str) -> None:
        assert server.stdin
        self.input, self.messages = server.stdin, Messages(server.stdout, read_frame)
        self.last_id = 0
        self.answer_to(self.request("initialize", rootUri=root_uri, capabilities={}))
        self.notify("initialized")

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, **params: Any) -> int:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def command(self, name: str, **argument: Any) -> int:
        return self.request("workspace/executeCommand", command=name, arguments=[argument])

    def answer_to(self, request: int) -> Any:
        while True:
            message = self.messages.next()
            if "method" not in message and message["id"] == request:
                return message
            if "method" in message and "id" in message:
                self.send(id=message["id"], result=None)


def read_frame(pipe: IO[bytes]) -> bytes:
    header = pipe.readline()
    pipe.readline()
    return header and pipe.read(int(header.split(b":")[1]))


def wine_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def log_of(root: Path) -> Path:
    return root.with_name("log")


def processes_of(root: Path) -> list[str]:
    """The names of the living processes that stem from a jglean in this project."""
    names = []
    for process in psutil.process_iter(["name", "environ"]):
        if (process.info["environ"] or {}).get(MARK) == root.parent.name:
            names.append(process.info["name"])
    return names


def wait_until(condition: Callable[[], bool], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)
