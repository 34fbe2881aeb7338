#!/usr/bin/env python3
"""Measures the language server over stdio. Linux only: memory and CPU time come from /proc.

    tests/bench/server.py target/release/jglean JDK_SOURCES TRACE TRACE_ROOT

JDK_SOURCES is JDK 25's src.zip, unpacked. TRACE is any trace, and TRACE_ROOT holds its sources.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

LARGE_FILE = "java.base/java/lang/Character.java"
SMALL_FILE = "java.base/java/util/Base64.java"


class Server:
    def __init__(self, binary: Path, root: Path | None) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([binary, "serve"], stdin=pipe, stdout=pipe)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.last_id = 0
        self.has_scanned = False
        capabilities = {"window": {"workDoneProgress": True}}
        folder = root and root.as_uri()
        self.request("initialize", processId=os.getpid(), rootUri=folder, capabilities=capabilities)
        self.notify("initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.input.close()
        self.process.wait()

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def receive(self) -> Any:
        length = int(self.output.readline().split(b":")[1])
        self.output.readline()
        return json.loads(self.output.read(length))

    def request(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        while True:
            message = self.receive()
            if "method" not in message:
                assert "result" in message, message
                return message["result"]
            if "id" in message:
                self.send(id=message["id"], result=None)
            elif message["method"] == "$/progress":
                self.has_scanned |= message["params"]["value"]["kind"] == "end"

    def command(self, name: str, **argument: Any) -> Any:
        return self.request("workspace/executeCommand", command=name, arguments=[argument])

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


class Buffer:
    """A file with a hexadecimal literal near its middle to edit."""

    def __init__(self, server: Server, path: Path) -> None:
        self.server, self.document, self.text = server, {"uri": path.as_uri()}, path.read_text()
        lines = self.text.split("\n")
        is_code = [" 0x" in line and not line.lstrip().startswith(("*", "/")) for line in lines]
        self.line = is_code.index(True, len(lines) // 2)
        self.column = lines[self.line].index(" 0x") + 3

    def open(self) -> None:
        self.version = 0
        item = {**self.document, "languageId": "java", "version": 0, "text": self.text}
        self.server.notify("textDocument/didOpen", textDocument=item)

    def close(self) -> None:
        self.server.notify("textDocument/didClose", textDocument=self.document)

    def edit(self) -> None:
        """Adds a digit or takes it away again. A change of length forces a reparse."""
        removed, added = (1, "") if self.version % 2 else (0, "0")
        self.version += 1
        start, end = ({"line": self.line, "character": self.column + at} for at in (0, removed))
        change = {"range": {"start": start, "end": end}, "text": added}
        document = {**self.document, "version": self.version}
        self.server.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def hover(self) -> None:
        position = {"line": self.line, "character": self.column}
        hover = self.server.request(
            "textDocument/hover", textDocument=self.document, position=position
        )
        assert hover

    def lenses(self) -> None:
        assert self.server.request("textDocument/codeLens", textDocument=self.document)


def milliseconds(*steps: Callable[[], object]) -> float:
    start = time.perf_counter()
    for step in steps:
        step()
    return (time.perf_counter() - start) * 1000


def percentiles(samples: list[float]) -> str:
    p99 = statistics.quantiles(samples, n=100, method="inclusive")[98]
    return f"p50 {statistics.median(samples):.2f} ms, p99 {p99:.2f} ms"


def hover_latency(args: argparse.Namespace) -> None:
    with Server(args.binary, args.sources / "java.base") as server:
        server.command("jglean.listClasses")
        buffer = Buffer(server, args.sources / LARGE_FILE)
        opened, edited, counted = [], [], []
        for _ in range(300):
            opened.append(milliseconds(buffer.open, buffer.hover))
            buffer.lenses()
            edited.append(milliseconds(buffer.edit, buffer.hover))
            counted.append(milliseconds(buffer.lenses))
            buffer.close()
    print(f"open, then hover: {percentiles(opened)}")
    print(f"edit, then hover: {percentiles(edited)}")
    print(f"  ratio of the medians: {statistics.median(edited) / statistics.median(opened):.2f}")
    print(f"lenses after an edit: {percentiles(counted)}")


def first_scan(args: argparse.Namespace) -> None:
    start = time.perf_counter()
    with Server(args.binary, args.sources) as server:
        buffer = Buffer(server, args.sources / LARGE_FILE)
        hovers = [milliseconds(buffer.open, buffer.hover)]
        while not server.has_scanned:
            time.sleep(0.01)
            hovers.append(milliseconds(buffer.edit, buffer.hover))
        print(f"first scan: {time.perf_counter() - start:.1f} s, {server.megabytes():.0f} MB")
        print(f"  first hover: {hovers[0]:.0f} ms; {len(hovers)} hovers: {percentiles(hovers)}")
        # Pool threads that end take their CPU time out of the sum, so let them end first.
        time.sleep(15)
        before = server.cpu_seconds()
        time.sleep(30)
        print(f"CPU time in 30 idle seconds: {(server.cpu_seconds() - before) * 1000:.1f} ms")


def endurance(args: argparse.Namespace) -> None:
    with Server(args.binary, args.sources / "java.base") as server:
        buffer = Buffer(server, args.sources / SMALL_FILE)

        def work(rounds: int) -> float:
            """Each round has 1,000 edits, 1,000 opens and closes, and one trace."""
            for _ in range(rounds):
                for count in range(1000):
                    buffer.open()
                    buffer.edit()
                    if count % 50 == 0:
                        buffer.hover()
                        buffer.lenses()
                    buffer.close()
                trace = server.command(
                    "jglean.loadTrace", path=str(args.trace), root=str(args.root)
                )
                server.command("jglean.analyzeTrace", id=trace["id"])
                server.command("jglean.unloadTrace", id=trace["id"])
            time.sleep(2)
            return server.megabytes()

        server.command("jglean.listClasses")
        warm, after = work(5), work(100)
    print(f"memory: {warm:.0f} MB warm, {after:.0f} MB after 100 rounds ({after / warm - 1:+.0%})")


def main() -> None:
    parts = {part.__name__: part for part in (hover_latency, first_scan, endurance)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("binary", "sources", "trace", "root"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    for name in [args.only] if args.only else parts:
        parts[name](args)


if __name__ == "__main__":
    main()
