#!/usr/bin/env python3
"""Holds jglean's verdicts on a random sample of a Maven project's tests against Surefire's own."""

import argparse
import json
import random
import re
import subprocess
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

TEST = re.compile(r"(?:@(?:Test|ParameterizedTest)\b[^{};]*?\bvoid |public void (?=test))(\w+)\(")


def declared_tests(root: Path) -> list[str]:
    """Those of classes that have no inner tests and are not abstract, so that a name is one test."""
    sources, tests = root / "src/test/java", []
    for path in sorted(sources.rglob("*Test.java")):
        text = path.read_text(errors="replace")
        if "@Nested" not in text and f"abstract class {path.stem}" not in text:
            name = ".".join(path.relative_to(sources).with_suffix("").parts)
            methods = Counter(TEST.findall(text))
            tests += [f"{name}#{method}" for method, count in methods.items() if count == 1]
    return tests


def surefire_verdicts(root: Path, tests: list[str], flags: list[str]) -> dict[str, str]:
    """A test with several rows has the worst of their verdicts."""
    started = time.time()
    command = ["mvn", "--batch-mode", "test", f"-Dtest={','.join(tests)}", *flags]
    subprocess.run(command, cwd=root, capture_output=True, check=False)
    verdicts: dict[str, str] = {}
    for report in (root / "target/surefire-reports").glob("TEST-*.xml"):
        cases = ElementTree.parse(report).iter("testcase") if report.stat().st_mtime > started else []
        for case in cases:
            name = f"{case.get('classname')}#{re.split(r'[^A-Za-z0-9_]', case.get('name', ''))[0]}"
            tags = {child.tag for child in case}
            verdict = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
            verdicts[name] = min(verdict, verdicts.get(name, verdict))
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--build-arg", action="append", default=[])
    args = parser.parse_args()
    tests = declared_tests(args.root)
    tests = random.Random(1).sample(tests, min(args.count, len(tests)))
    plain = surefire_verdicts(args.root, tests, args.build_arg)
    if not plain:
        parser.error("Maven ran none of the tests")
    command = [args.binary, "explain", "--format", "json", "--root", args.root]
    command += [f"--test={name}" for name in plain] + [f"--build-arg={it}" for it in args.build_arg]
    answer = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    recorded = {test["test"]: test["verdict"] for test in answer["tests"]}
    for name, verdict in plain.items():
        if recorded.get(name) != verdict:
            print(f"{name}: {verdict} unrecorded, but {recorded.get(name)} recorded")
    same = sum(recorded.get(name) == verdict for name, verdict in plain.items())
    print(f"{same} of {len(plain)} verdicts are the same: {dict(Counter(plain.values()))}")


if __name__ == "__main__":
    main()
