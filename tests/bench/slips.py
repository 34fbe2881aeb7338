#!/usr/bin/env python3
"""Puts a slip into real commits that touch both code and tests, and asks `jglean explain` for the cause.

Each commit becomes a branch off its parent. The slip is drawn from the lines in and around the
commit's edits, and must fail one of the test classes that it touches. Up to three of the failures
are explained, with no good version named. It resets ROOT, so give it a clone with no work of yours.
"""

import argparse
import json
import random
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SLIPS = [
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " <= "),
    (" > ", " >= "),
    (" && ", " || "),
    (" || ", " && "),
    (" + 1", " - 1"),
    (" - 1", " + 1"),
    ("(!", "("),
    ("true", "false"),
    ("false", "true"),
    (" = 0;", " = 1;"),
    ('return "', 'return "x'),
]
NEAREST = 12
MAX_TRIES = 5


class Project:
    def __init__(self, binary: Path, root: Path, build_args: list[str]) -> None:
        self.root = root
        self.command = [str(binary), "explain", "--brief", *(f"--build-arg={it}" for it in build_args)]

    def git(self, *words: str) -> str:
        who = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
        done = subprocess.run(["git", *who, *words], cwd=self.root, capture_output=True, check=True)
        return done.stdout.decode(errors="replace")

    def explain(self, tests: list[str], *flags: str) -> list[Json] | None:
        command = [*self.command, *flags, *(f"--test={it}" for it in tests)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, check=False)
        if done.returncode:
            return None
        answer = json.loads(done.stdout)
        return [it for it in answer.get("tests", [answer]) if it["verdict"] == "failed"]

    def touched(self, commit: str) -> tuple[list[str], list[str]]:
        """The code files, and the names of the test classes."""
        files = self.git("diff", "--name-only", "--diff-filter=d", f"{commit}^", commit, "--", "*.java").split()
        tests = [Path(it).stem for it in files if "src/test/" in it and re.search(r"Tests?\.java$", it)]
        return [it for it in files if "src/main/" in it], tests

    def slip(self, files: list[str], tests: list[str], draw: random.Random) -> tuple[str, int, list[str]] | None:
        """Leaves a slip in a file. Returns that file, the line, and the tests that now fail."""
        texts = {it: (self.root / it).read_bytes().splitlines(keepends=True) for it in files}
        places = [
            (file, index, old.encode(), new.encode())
            for file, lines in texts.items()
            for index, line in enumerate(lines)
            for old, new in SLIPS
            if old.encode() in line.split(b"//")[0] and not line.strip().startswith((b"*", b"/*"))
        ]
        hunks = {it: re.findall(r"^@@ \S+ \+(\d+)", self.git("diff", "-U0", "HEAD^", "--", it), re.MULTILINE) for it in files}
        places.sort(key=lambda place: min((abs(int(it) - 1 - place[1]) for it in hunks[place[0]]), default=1 << 30))
        for file, index, old, new in draw.sample(places[:NEAREST], min(MAX_TRIES, len(places))):
            lines = texts[file].copy()
            lines[index] = lines[index].replace(old, new, 1)
            (self.root / file).write_bytes(b"".join(lines))
            if failed := self.explain(tests, "--alone", "--timeout=3"):
                return file, index + 1, [it["test"] for it in failed]
            self.git("checkout", "--quiet", "--", file)
        return None


def grade(answer: Json, file: str, line: int) -> str:
    cause = answer["cause"]
    if not cause or not cause["confirmed"]:
        return "unconfirmed"
    return "right" if cause["path"] == file and cause["line"] <= line <= cause["endLine"] else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("--build-arg", action="append", default=[])
    parser.add_argument("--last", required=True, help="the newest commit")
    parser.add_argument("--among", type=int, default=400, help="how many commits to draw from")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    project, draw = Project(args.binary.resolve(), args.root, args.build_arg), random.Random(args.seed)
    commits = project.git("rev-list", "--no-merges", f"--max-count={args.among}", args.last).split()
    draw.shuffle(commits)
    total: Counter[str] = Counter()
    for commit in commits:
        files, tests = project.touched(commit)
        if total.total() == args.commits or not files or not tests:
            continue
        project.git("checkout", "--quiet", "--force", "-B", f"slip-{commit[:8]}", commit)
        project.git("update-ref", "--no-deref", "refs/remotes/origin/HEAD", f"{commit}^")
        slip = project.slip(files, tests, draw) if project.explain(tests, "--alone") == [] else None
        if not slip:
            print(f"{commit[:8]}: its tests do not pass, or no slip fails them", flush=True)
            continue
        file, line, failed = slip
        is_new = project.git("blame", "-l", f"-L{line},{line}", commit, "--", file).startswith(commit)
        project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
        start = time.monotonic()
        answers = project.explain(draw.sample(failed, min(3, len(failed)))) or []
        grades = [grade(it, file, line) for it in answers]
        overall = next((it for it in ("wrong", "right") if it in grades), "unconfirmed")
        total[overall] += 1
        where = f"{Path(file).name}:{line}{', a line of the commit' if is_new else ''}"
        print(f"{commit[:8]}: {overall}, {where}, {time.monotonic() - start:.0f} s", flush=True)
        for answer, its in zip(answers, grades):
            if its != "right":
                print(f"  {its}: {answer['test']}: {(answer['cause'] or {}).get('message')} {answer['notes']}")
    print(dict(total))


if __name__ == "__main__":
    main()
