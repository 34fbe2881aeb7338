#!/usr/bin/env python3
"""Holds jglean's verdict on every test against the build's own, over the history of a project.

A class agrees if the same tests fail in it or, where none does, as many pass and as many are skipped.
It checks out the commits in ROOT, so give it a clone that has no work of yours in it.
"""

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

TEST = re.compile(r"\w+(\([\w\[\], ]*\))?")
COUNTS = re.compile(r"no test of (\S+) fails \((\d+) passed, (\d+) skipped\)")


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", "-C", root, *words], capture_output=True, text=True, check=True).stdout


def reported(root: Path, command: list[str]) -> dict[str, dict[str, str]]:
    """The verdicts in each top-level class. Of a test's rows the worst counts, which sorts first."""
    started = time.time()
    subprocess.run(command, cwd=root, capture_output=True, check=False)
    classes: dict[str, dict[str, str]] = {}
    for report in root.rglob("TEST-*.xml"):
        cases = ElementTree.parse(report).iter("testcase") if report.stat().st_mtime > started else []
        for case in cases:
            tags, owner = {child.tag for child in case}, case.get("classname", "")
            verdict = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
            if name := TEST.match(case.get("name", "")):
                tests, test = classes.setdefault(owner.split("$")[0], {}), f"{owner}#{name[0]}"
                tests[test] = min(verdict, tests.get(test, verdict))
    return classes


def disagreements(classes: dict[str, dict[str, str]], answer: dict[str, Any]) -> list[str]:
    counts = {it[1]: (int(it[2]), int(it[3])) for it in map(COUNTS.match, answer["notes"]) if it}
    wrong = []
    for name, tests in classes.items():
        failed = {test.split("(")[0] for test, verdict in tests.items() if verdict == "failed"}
        own = {it["test"].split("(")[0] for it in answer["tests"] if re.split("[#$]", it["test"])[0] == name}
        expected = Counter(tests.values())
        if own != failed or not failed and counts.get(name) != (expected["passed"], expected["skipped"]):
            wrong.append(f"{name}: {dict(expected)} in the build, but {counts.get(name)} and {sorted(own)}")
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("--build", choices=["maven", "gradle"], default="maven")
    parser.add_argument("--build-arg", action="append", default=[])
    parser.add_argument("--last", default="HEAD", help="the newest commit")
    parser.add_argument("--commits", type=int, default=20, help="of those that change Java files")
    args = parser.parse_args()
    log = ["rev-list", "--first-parent", "--reverse", f"--max-count={args.commits + 1}", args.last]
    tool = ["mvn", "--batch-mode", "test"] if args.build == "maven" else ["gradle", "cleanTest", "test"]
    total: Counter[str] = Counter()
    for commit in git(args.root, *log, "--", "*.java").split():
        git(args.root, "checkout", "--quiet", "--detach", commit)
        tests = reported(args.root, [*tool, *args.build_arg])
        if not tests:
            print(f"{commit[:8]}: the build ran no test", flush=True)
            continue
        command = [args.binary, "explain", "--alone", "--format=json", f"--build={args.build}", "--root", args.root]
        command += [f"--build-arg={it}" for it in args.build_arg] + [f"--test={it}" for it in tests]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        wrong = disagreements(tests, json.loads(done.stdout or '{"tests": [], "notes": []}'))
        verdicts = Counter(verdict for own in tests.values() for verdict in own.values())
        way = re.search(r"Building and running.*", done.stderr)
        total.update(versions=1, built=bool(way), verdicts=verdicts.total(), wrong=len(wrong))
        print(f"{commit[:8]}: {dict(verdicts)}, {way[0] if way else 'without the build'}")
        for line in wrong[:10]:
            print(f"  {line}")
        print(done.stderr[-500:] if done.returncode else "", end="", flush=True)
    print(dict(total))


if __name__ == "__main__":
    main()
