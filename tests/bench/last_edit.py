#!/usr/bin/env python3
"""Scores the plainest rival of jglean's cause on the real bugs: the edited line that ran last.

Lines are compared without their blanks. Where lines have gone, the one after the gap counts as edited.
"""

import argparse
import difflib
import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from real_bugs import Json, Result, download, jar, lay_out


@cache
def edited_lines(buggy: Path, good: Path) -> set[int]:
    new, old = (
        [b"".join(line.split()) for line in path.read_bytes().splitlines()] if path.exists() else []
        for path in (buggy, good)
    )
    hunks = difflib.SequenceMatcher(None, new, old).get_opcodes()
    ranges = (range(start, max(end, start + 1)) for tag, start, end, *_ in hunks if tag != "equal")
    return {index + 1 for indexes in ranges for index in indexes}


def last_edit(binary: Path, folder: Path) -> list[Json]:
    """At most one place, from the trace `buggy.jgt` in a case's folder."""
    command = [str(binary), "steps", "buggy.jgt", "--format", "json"]
    trace = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    for step in reversed(next(thread for thread in trace["threads"] if thread["main"])["steps"]):
        path = "src/main/java/" + step["class"].split("$")[0].replace(".", "/") + ".java"
        if step["line"] in edited_lines(folder / "buggy" / path, folder / "good" / path):
            return [{"path": path, "line": step["line"]}]
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/jglean-real-bugs")
    args = parser.parse_args()
    binary, cases, right = args.binary.resolve(), json.loads(args.cases.read_text()), 0
    args.cache.mkdir(parents=True, exist_ok=True)
    download(cases, args.cache)
    for case in cases:
        classpath = os.pathsep.join(str(jar(args.cache, name)) for name in case["dependencies"])
        record = [binary, "record", "--test", case["test"], "--root", "buggy", "-o", "buggy.jgt"]
        record += ["--classpath", classpath, *case.get("flags", [])]
        with tempfile.TemporaryDirectory(prefix="last-edit-") as folder:
            lay_out(case, args.cache, Path(folder), "against")
            subprocess.run(record, cwd=folder, capture_output=True, check=True)
            right += Result(case, 0, places=last_edit(binary, Path(folder))).grade() == "line"
    print(f"{right} of {len(cases)} are on a faulty line")


if __name__ == "__main__":
    main()
