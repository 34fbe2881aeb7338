#!/usr/bin/env python3
"""Explains victims that are drawn from `odr-tests.csv` of TestingResearchIllinois/idoft.

MODULE is a Maven module with JUnit 4 tests, in a clone at the commit that the table names. Surefire cannot be
given an order of methods. So InOrder.java runs the suite in random orders until the victim fails, and that run's
reports take the place of Surefire's. It also confirms the polluters. Each explanation starts with a build.
"""

import argparse
import csv
import itertools
import json
import os
import random
import subprocess
import tempfile
import time
import xml.etree.ElementTree as ET
from pathlib import Path

MOST_SHUFFLES = 12


def class_of(test: str) -> str:
    return test.split("#")[0]


class Suite:
    def __init__(self, module: Path, build_args: list[str], scratch: Path) -> None:
        self.module, self.reports, self.scratch = module, module / "target/surefire-reports", scratch
        self.clear_reports()
        start = time.perf_counter()
        subprocess.run(["mvn", "--offline", "test", *build_args], cwd=module, capture_output=True, check=False)
        self.seconds = time.perf_counter() - start
        reports = [ET.parse(it) for it in self.reports.glob("TEST-*.xml")]
        cases = [case for report in reports for case in report.iter("testcase")]
        self.tests = sorted(f"{it.get('classname')}#{it.get('name')}" for it in cases)
        properties = {it.get("name"): it.get("value") for it in reports[0].iter("property")}
        self.classpath = f"{properties['surefire.test.class.path']}{os.pathsep}{scratch}"
        runner = Path(__file__).with_name("InOrder.java")
        subprocess.run(["javac", "-proc:none", "-cp", self.classpath, "-d", scratch, runner], check=True)

    def clear_reports(self) -> None:
        for report in self.reports.glob("TEST-*.xml"):
            report.unlink()

    def failures(self, tests: list[str]) -> dict[str, list[str]]:
        """The exception and the message of each test that fails in this order."""
        files = [self.scratch / "tests", self.scratch / "failures"]
        files[0].write_text("\n".join(tests))
        command = ["java", "-ea", "-cp", self.classpath, "InOrder", *map(str, files)]
        subprocess.run(command, cwd=self.module, capture_output=True, check=True)
        rows = [line.split("\t") for line in files[1].read_text().splitlines()]
        return {row[0]: row[1:] for row in rows}

    def fail(self, victim: str, polluter: str, draw: random.Random) -> bool:
        """Leaves the reports of an order in which the victim fails."""
        for _ in range(MOST_SHUFFLES):
            order = [victim, polluter]
            while order.index(victim) < order.index(polluter):
                classes = [list(tests) for _, tests in itertools.groupby(self.tests, class_of)]
                order = [it for tests in draw.sample(classes, len(classes)) for it in draw.sample(tests, len(tests))]
            if victim in (failures := self.failures(order)):
                self.write_reports(order, failures)
                return True
        return False

    def write_reports(self, order: list[str], failures: dict[str, list[str]]) -> None:
        self.clear_reports()
        for name, tests in itertools.groupby(order, class_of):
            report = ET.Element("testsuite")
            for test in tests:
                case = ET.SubElement(report, "testcase", classname=name, name=test.split("#")[1])
                if test in failures:
                    ET.SubElement(case, "failure", type=failures[test][0], message=failures[test][1])
            time.sleep(0.01)
            ET.ElementTree(report).write(self.reports / f"TEST-{name}.xml")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda it: Path(it).resolve())
    parser.add_argument("table", type=Path)
    parser.add_argument("module", type=lambda it: Path(it).resolve())
    parser.add_argument("--build-arg", action="append", default=[])
    parser.add_argument("--count", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    draw, polluters = random.Random(args.seed), {}
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(args.module, args.build_arg, Path(scratch))
        for row in csv.reader(args.table.read_text().splitlines()):
            victim, polluter = ("#".join(it.rsplit(".", 1)) for it in row[3:5])
            if row[6] == "victim" and victim in suite.tests and polluter in suite.tests:
                polluters[victim] = polluter
        for victim in draw.sample(sorted(polluters), min(args.count, len(polluters))):
            # A changed build file makes jglean ask the build again.
            with (args.module / "pom.xml").open("a") as pom:
                pom.write("\n")
            if not suite.fail(victim, polluters[victim], draw):
                print(f"{victim}: no failing order was found", flush=True)
                continue
            command = [args.binary, "explain", "--brief", "--test", victim]
            command += [f"--build-arg={it}" for it in args.build_arg]
            start = time.perf_counter()
            done = subprocess.run(command, cwd=args.module, capture_output=True, text=True, check=False)
            ratio = (time.perf_counter() - start) / suite.seconds
            answer = json.loads(done.stdout or "{}")
            cause = answer.get("cause") or {}
            found = cause.get("polluters", [])
            is_confirmed = victim in suite.failures([*found, victim]) and not suite.failures([victim])
            print(f"{victim}: confirmed {is_confirmed}, {ratio:.2f} of the suite's {suite.seconds:.1f} s")
            where = f"{cause.get('path')}:{cause.get('line')}: {cause.get('message')}"
            print(f"  {where if cause else answer.get('notes', done.stderr)}", flush=True)


if __name__ == "__main__":
    main()
