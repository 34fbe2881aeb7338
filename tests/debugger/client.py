"""A client of `jglean debug`, which holds every message to the protocol's JSON schema."""

import json
import subprocess
from functools import cache
from importlib.metadata import files
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped, unused-ignore]

Json = dict[str, Any]


@cache
def validator(definition: str) -> Any:
    """The package debugpy ships a copy of the schema."""
    [schema] = [it for it in files("debugpy") or [] if it.name == "debugProtocol.json"]
    definitions = json.loads(schema.read_text("utf-8"))["definitions"]
    assert definition in definitions, f"the protocol has no {definition}"
    return jsonschema.Draft4Validator({"$ref": f"#/definitions/{definition}", "definitions": definitions})


class Session:
    def __init__(self, binary: Path, checks: bool = True) -> None:
        self.process = subprocess.Popen([binary, "debug"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.checks, self.sent, self.received = checks, 0, 0
        self.events: list[Json] = []
        self.stopped: Json = {}
        self.ask("initialize", adapterID="jglean")

    def write(self, body: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def read(self) -> Json:
        assert self.process.stdout
        length = int(self.process.stdout.readline().removeprefix(b"Content-Length: "))
        message: Json = json.loads(self.process.stdout.read(length + 2))
        self.received += 1
        assert message["seq"] == self.received
        if self.checks:
            name = message.get("event") or (message["command"] if message["success"] else "error")
            validator(name[0].upper() + name[1:] + message["type"].title()).validate(message)
        return message

    def respond_to(self, command: str, arguments: Json) -> Json:
        self.sent += 1
        self.write(json.dumps({"seq": self.sent, "type": "request", "command": command, "arguments": arguments}).encode())
        while (message := self.read())["type"] == "event":
            assert message["event"] != "stopped", "a stop came before the response that causes it"
            self.events.append(message)
        assert (message["request_seq"], message["command"]) == (self.sent, command)
        return message

    def ask(self, command: str, **arguments: object) -> Json:
        response = self.respond_to(command, arguments)
        assert response["success"], response["message"]
        return dict(response["body"])

    def refusal(self, command: str, **arguments: object) -> str:
        response = self.respond_to(command, arguments)
        assert not response["success"], response
        return str(response["message"])

    def launch(self, **arguments: object) -> Json:
        self.ask("launch", **arguments)
        return self.move("configurationDone")

    def move(self, command: str, **arguments: object) -> Json:
        """Gives the `stopped` event."""
        self.ask(command, **{"threadId": self.stopped.get("threadId"), **arguments})
        while (message := self.read())["event"] != "stopped":
            self.events.append(message)
        self.stopped = message["body"]
        return self.stopped

    def frames(self) -> list[Json]:
        return list(self.ask("stackTrace", threadId=self.stopped["threadId"])["stackFrames"])

    def children(self, parent: Json, **page: object) -> dict[str, Json]:
        answer = self.ask("variables", variablesReference=parent["variablesReference"], **page)
        return {variable["name"]: variable for variable in answer["variables"]}

    def locals(self, frame: Json) -> dict[str, Json]:
        return self.children(self.ask("scopes", frameId=frame["id"])["scopes"][0])

    def close(self) -> None:
        self.ask("disconnect")
        self.process.communicate(timeout=30)
        assert self.process.returncode == 0
