#!/usr/bin/env python3
"""Runs `jglean diff` on real commits that call themselves refactorings, and checks each report.

A report holds if its test passes on the commit's parent and fails on the commit, under plain javac and
JUnit 4. The sources must lie in `src/main/java`. It resets ROOT, so give it a clone with no work of yours.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

SOURCES = "src/main/java"


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", *words], cwd=root, capture_output=True, check=True).stdout.decode(errors="replace")


def failing(root: Path, commit: str, tests: list[str], classpath: str) -> set[str] | None:
    """The test methods that fail on a commit. None if they do not compile there."""
    git(root, "checkout", "--quiet", "--force", "--detach", commit)
    sources = [str(it) for it in (root / SOURCES).rglob("*.java") if it.name != "module-info.java"]
    with tempfile.TemporaryDirectory() as classes:
        javac = ["javac", "-nowarn", "-encoding", "UTF-8", "-d", classes, "-cp", classpath, *sources, *tests]
        if subprocess.run(javac, capture_output=True, check=False).returncode:
            return None
        names = [".".join(it.relative_to(classes).with_suffix("").parts) for it in Path(classes).rglob("*DiffTest.class")]
        entries = [classes, str(root / SOURCES), str(root / "src/main/resources"), classpath]
        junit = ["java", "-ea", "-cp", os.pathsep.join(entries), "org.junit.runner.JUnitCore", *names]
        output = subprocess.run(junit, capture_output=True, check=False).stdout.decode(errors="replace")
    return set(re.findall(r"^\d+\) (\w+\(\S+\))", output, re.MULTILINE))


def check(binary: Path, root: Path, commit: str, classpath: str) -> Counter[str]:
    git(root, "checkout", "--quiet", "--force", "--detach", commit)
    with tempfile.TemporaryDirectory() as output:
        command = [str(binary), "diff", "--against", "HEAD^", "--classpath", classpath, "--format=json", "-o", output]
        start = time.monotonic()
        done = subprocess.run(command, cwd=root, capture_output=True, check=False)
        title = f"{git(root, 'log', '-1', '--format=%h %s').strip()[:70]:70} {time.monotonic() - start:4.0f} s"
        if done.returncode:
            print(title, "not run:", done.stderr.decode(errors="replace").partition("error:")[2][:160].strip())
            return Counter(["not run"])
        answer = json.loads(done.stdout)
        reports, holding = answer["differences"], 0
        if reports:
            now, before = (failing(root, it, answer["written"], classpath) for it in (commit, f"{commit}^"))
            holding = len(now - before) if now is not None and before is not None else 0
    print(title, f"{len(answer['classes'])} classes, {holding} of {len(reports)} reports hold", flush=True)
    for report in reports:
        print("   ", " ".join(report["call"].split())[-150:], "|", report["before"][:60], "|", report["after"][:60])
    return Counter({"commits": 1, "with reports": bool(reports), "reports": len(reports), "holding": holding})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("--classpath", required=True, help="JUnit 4 and the project's libraries")
    parser.add_argument("--last", default="HEAD", help="draw from the commits up to this one")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    root = arguments.root.resolve()
    log = git(root, "log", "--no-merges", "--format=%H %s", arguments.last, "--", SOURCES).splitlines()
    commits = [line.split()[0] for line in log if "refactor" in line.lower()]
    random.Random(arguments.seed).shuffle(commits)
    totals: Counter[str] = Counter()
    while commits and totals["commits"] < arguments.count:
        totals += check(arguments.binary.resolve(), root, commits.pop(), arguments.classpath)
    print(dict(totals))


if __name__ == "__main__":
    main()
