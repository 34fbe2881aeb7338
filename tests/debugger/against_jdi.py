#!/usr/bin/env python3
"""Holds the adapter's stacks and variables to those of the JDK's debugger interface.

It steps into every line at the start of some JUnit 4 tests of a library, drawn with a fixed seed.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote_plus

from client import Json, Session

STOPS_PER_TEST = 150
Stop = tuple[str, list[list[str]]]


def jdi_stops(classpath: str, test: str, package: str) -> list[Stop]:
    command = ["java", "-cp", classpath, "JdiStops", classpath, *test.split("#"), package, str(STOPS_PER_TEST)]
    stops: list[Stop] = []
    for line in subprocess.run(command, capture_output=True, check=True, text=True, timeout=300).stdout.splitlines():
        fields = line.split("\t")
        if fields[0] == "stop":
            stops.append((fields[1], []))
        else:
            stops[-1][1].append(fields)
    return stops


def our_stops(session: Session) -> list[tuple[str, dict[str, dict[str, Json]]]]:
    stops = []
    for _ in range(STOPS_PER_TEST + 50):
        frames = session.frames()
        variables = {str(depth): session.locals(frame) for depth, frame in enumerate(frames[:2])}
        this = variables["0"].get("this", {})
        variables["this"] = session.children(this) if this.get("variablesReference") else {}
        stops.append((" ".join(f"{it['name']}:{it['line']}" for it in frames), variables))
        if "description" in session.move("stepIn"):
            break
    return stops


def judge(ours: Json | None, kind: str, text: str) -> str:
    if ours is None:
        return "wrong"
    value = ours["value"]
    if value == "unknown" or kind == "size" and "indexedVariables" not in ours and value != "null":
        return "unknown"
    match kind:
        case "string":
            is_right = value.startswith('"') and json.loads(value) == unquote_plus(text)
        case "char":
            is_right = value[1:-1] == chr(int(text)) or json.loads(f'"{value[1:-1]}"') == chr(int(text))
        case "size":
            is_right = ours.get("indexedVariables") == int(text)
        case "object":
            # An enum constant, a date or the like reads as its text.
            is_right = value != "null" and ("@" not in value or ours["type"] == text)
        case _:
            is_right = value == text
    return "equal" if is_right else "wrong"


def compare(binary: Path, root: Path, classpath: str, test: str, package: str) -> Counter[str]:
    theirs, session = jdi_stops(classpath, test, package), Session(binary, checks=False)
    session.launch(test=test, root=str(root), classpath=classpath, stopOnEntry=True)
    ours, counts = our_stops(session), Counter[str]()
    session.close()
    rest = iter(ours)
    for stack, variables in theirs:
        # JDI does not stop again in a loop that stays on one line, so we may have more stops.
        shown = next((shown for own, shown in rest if own == stack), None)
        counts["stacks wrong" if shown is None else "stacks equal"] += 1
        if shown is None:
            print(f"{test}: no stop at {stack}")
            break
        for owner, name, kind, text in variables:
            own = shown[owner].get(name)
            verdict = judge(own, kind, text)
            counts[f"{'fields' if owner == 'this' else 'locals'} {verdict}"] += 1
            if verdict == "wrong":
                print(f"{test}: at {stack}, {name} of {owner} is {text}, not {own and own['value']}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("binary", "sources", "test_sources"):
        parser.add_argument(argument, type=lambda text: Path(text).absolute())
    parser.add_argument("package")
    parser.add_argument("--stops", type=int, default=1000)
    options, counts = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for archive, folder in ((options.sources, "src/main/java"), (options.test_sources, "src/test/java")):
            with zipfile.ZipFile(archive) as files:
                files.extractall(root / folder)
        sources = sorted(root.rglob("*.java"))
        classpath = f"{root / 'classes'}{os.pathsep}{os.environ['JUNIT_CLASSPATH']}"
        javac = ["javac", "-g", "-nowarn", "-encoding", "UTF-8", "-cp", classpath, "-d", root / "classes"]
        subprocess.run(list(map(str, [*javac, *sources, Path(__file__).with_name("JdiStops.java")])), check=True)
        tests = [
            ".".join(file.relative_to(root / "src/test/java").with_suffix("").parts) + f"#{method}"
            for file in sources
            if file.stem.endswith("Test")
            for method in re.findall(r"@Test\s+public void (\w+)", file.read_text("utf-8"))
        ]
        random.Random(0).shuffle(tests)
        while counts["stacks equal"] + counts["stacks wrong"] < options.stops:
            counts += compare(options.binary, root, classpath, tests.pop(), options.package)
    print(dict(sorted(counts.items())))
    if any("wrong" in key for key in counts) or counts["locals unknown"] * 19 > counts["locals equal"]:
        sys.exit("some differ, or under 95% of the locals are known")


if __name__ == "__main__":
    main()
