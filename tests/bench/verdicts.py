#!/usr/bin/env python3
"""Holds jglean's verdict on every test against the build's own, over the history of a project.

It checks out the commits in ROOT, so give it a clone that has no work of yours in it.
"""

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

TEST = re.compile(r"(\w+)(\([\w\[\], ]*\))?")


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", "-C", root, *words], capture_output=True, text=True, check=True).stdout


def worst(verdicts: list[tuple[str, str]]) -> dict[str, str]:
    """One verdict for all the rows and overloads of a test. By the alphabet, `failed` wins."""
    found: dict[str, str] = {}
    for name, verdict in verdicts:
        method = name.split("(")[0]
        found[method] = min(verdict, found.get(method, verdict))
    return found


def reported(root: Path, command: list[str]) -> list[tuple[str, str]]:
    started, verdicts = time.time(), []
    subprocess.run(command, cwd=root, capture_output=True, check=False)
    for report in root.rglob("TEST-*.xml"):
        cases = ElementTree.parse(report).iter("testcase") if report.stat().st_mtime > started else []
        for case in cases:
            tags = {child.tag for child in case}
            verdict = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
            if name := TEST.match(case.get("name", "")):
                verdicts.append((f"{case.get('classname')}#{name[0]}", verdict))
    return verdicts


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
        command = [args.binary, "explain", "--format=json", f"--build={args.build}", "--root", args.root]
        command += [f"--build-arg={it}" for it in args.build_arg] + [f"--test={it}" for it in dict(tests)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        answers = json.loads(done.stdout)["tests"] if done.returncode == 0 else []
        own, expected = worst([(it["test"], it["verdict"]) for it in answers]), worst(tests)
        wrong = [name for name, verdict in expected.items() if own.get(name) != verdict]
        way = re.search(r"Building and running.*", done.stderr)
        total.update(versions=1, built=bool(way), verdicts=len(expected), wrong=len(wrong))
        print(f"{commit[:8]}: {dict(Counter(expected.values()))}, {way[0] if way else 'without the build'}")
        for name in wrong[:10]:
            print(f"  {name}: {expected[name]} in the build, but {own.get(name)}")
        print(done.stderr[-500:] if done.returncode else "", end="", flush=True)
    print(dict(total))


if __name__ == "__main__":
    main()
