#!/usr/bin/env python3
"""Measures the branch coverage that Randoop reaches with each kind of literals file.

Prints a Markdown table for each group of coverage.toml. docs/coverage.md has the method.
"""

import argparse
import csv
import hashlib
import os
import random
import re
import string
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

VARIANTS = ["none", "CLASSES", "classic", "control", "rich-main", "rich"]
JAVA = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
RANDOOP_FLAGS = [
    "--time-limit=0",
    "--attempted-limit=5000",
    "--literals-level=CLASS",
    "--dont-output-tests",
    "--progressdisplay=false",
]


@dataclass(frozen=True)
class Subject:
    library: str
    name: str
    omit: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace

    def jar(self, subject: Subject) -> Path:
        return Path(self.options.libraries, f"{subject.library}.jar")

    def export(self, subject: Subject, policy: str, with_tests: bool = False) -> str:
        root = self.options.libraries / subject.library
        paths = [root] if with_tests else sorted(root.glob("**/src/main"))
        command = [self.options.jglean, "literals", *paths, "--policy", policy]
        command += ["--class", subject.name, "--classpath", self.jar(subject)]
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout

    def literals(self, subject: Subject, variant: str) -> str:
        match variant:
            case "classic":
                return self.export(subject, "classic")
            case "control":
                return self.export(subject, "written") + random_strings(subject.name)
            case "rich-main" | "rich":
                return self.export(subject, "rich", with_tests=variant == "rich")
            case _:
                return ""

    def mean_coverage(self, subject: Subject, variant: str) -> float:
        literals = self.literals(subject, variant)
        mines = variant == "CLASSES"
        return mean(self.cached(subject, literals, mines, seed) for seed in self.options.seeds)

    def cached(self, subject: Subject, literals: str, mines: bool, seed: int) -> float:
        values = [line for line in literals.splitlines() if not line.startswith("#")]
        key = repr((self.options.randoop, RANDOOP_FLAGS, subject, values, mines, seed))
        entry = self.options.cache / hashlib.sha256(key.encode()).hexdigest()
        if entry.exists():
            return float(entry.read_text())
        with tempfile.TemporaryDirectory() as folder:
            finished = self.generate(subject, literals, mines, seed, Path(folder))
            coverage = self.covered(subject, Path(folder))
        if finished:
            entry.write_text(str(coverage))
        return coverage

    def generate(self, subject: Subject, literals: str, mines: bool, seed: int, at: Path) -> bool:
        """Runs Randoop in a folder, and returns whether it finished."""
        (at / "literals.txt").write_text(literals, encoding="utf-8")
        (at / "methods.txt").write_text("\n".join(subject.methods))
        jars = [self.options.randoop, self.jar(subject), self.options.libraries / "*"]
        command = [*JAVA, f"-javaagent:{self.options.jacoco_agent}=includes={subject.name}*"]
        command += ["-cp", os.pathsep.join(map(str, jars)), "randoop.main.Main", "gentests"]
        command += [*RANDOOP_FLAGS, f"--testclass={subject.name}", f"--randomseed={seed}"]
        command += ["--methodlist=methods.txt", *(f"--omit-methods={m}" for m in subject.omit)]
        command += [f"--literals-file={'CLASSES' if mines else 'literals.txt'}"]
        with (at / "log.txt").open("w") as log:
            randoop = subprocess.Popen(command, cwd=at, stdout=log, stderr=log)
        try:
            status = randoop.wait(self.options.timeout)
        except subprocess.TimeoutExpired:
            # JaCoCo still writes what was covered until now.
            randoop.terminate()
            randoop.wait()
            print(f"{subject.name}, seed {seed}: stopped at the time-out", file=sys.stderr)
            return False
        if status != 0:
            ending = (at / "log.txt").read_text(errors="replace")[-300:]
            print(f"{subject.name}, seed {seed}: Randoop failed\n{ending}", file=sys.stderr)
        return status == 0

    def covered(self, subject: Subject, at: Path) -> float:
        """The percentage of the branches of the class and its nested classes."""
        own = re.compile(re.escape(subject.name.replace(".", "/")) + r"(\$.*)?\.class")
        with zipfile.ZipFile(self.jar(subject)) as jar:
            jar.extractall(at / "classes", [it for it in jar.namelist() if own.fullmatch(it)])
        command = [*JAVA, "-jar", self.options.jacoco_cli, "report", "jacoco.exec", "--quiet"]
        command += ["--classfiles", "classes", "--csv", "report.csv"]
        subprocess.run(command, cwd=at, check=True)
        with (at / "report.csv").open() as report:
            rows = list(csv.DictReader(report))
        hit = sum(int(row["BRANCH_COVERED"]) for row in rows)
        return 100 * hit / (hit + sum(int(row["BRANCH_MISSED"]) for row in rows))


def random_strings(name: str) -> str:
    """A record of 100 strings that owe nothing to the class."""
    chance = random.Random(0)
    alphabet = string.ascii_letters + string.digits + " .,-_:/"
    texts = ("".join(chance.choices(alphabet, k=chance.randint(1, 8))) for _ in range(100))
    values = "".join(f'String:"{text}"\n' for text in texts)
    return f"START CLASSLITERALS\nCLASSNAME\n{name}\nLITERALS\n{values}END CLASSLITERALS\n"


def print_table(bench: Bench, group: str, subjects: list[Subject]) -> None:
    def measure(subject: Subject) -> list[float]:
        return [bench.mean_coverage(subject, variant) for variant in variants]

    def print_row(label: str, numbers: list[float]) -> None:
        print(f"| {label} | " + " | ".join(f"{n:.1f}" for n in numbers) + " |", flush=True)

    variants: list[str] = bench.options.variants
    print(f"\n| {group} | " + " | ".join(variants) + " |\n|---|" + "--:|" * len(variants))
    rows = []
    with ThreadPoolExecutor(bench.options.jobs) as pool:
        for subject, row in zip(subjects, pool.map(measure, subjects)):
            print_row(subject.name.rpartition(".")[2], row)
            rows.append(row)
    print_row("**Mean**", [mean(column) for column in zip(*rows)])


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    for flag, meaning in {
        "--jglean": "the binary",
        "--randoop": "randoop-all-4.3.4.jar",
        "--jacoco-agent": "org.jacoco.agent-*-runtime.jar",
        "--jacoco-cli": "org.jacoco.cli-*-nodeps.jar",
        "--libraries": "a folder with NAME.jar and the project NAME/ for each library",
        "--cache": "a folder that keeps the result of each run",
    }.items():
        parser.add_argument(flag, type=path, required=True, help=meaning)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="groups or simple class names")
    parser.add_argument("--timeout", type=int, default=120, help="seconds for one run")
    parser.add_argument("--jobs", type=int, default=1)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.cache.mkdir(parents=True, exist_ok=True)
    groups = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    for group, entries in groups.items():
        subjects = [
            Subject(**entry)
            for entry in entries
            if not options.only or {group, entry["name"].rpartition(".")[2]} & set(options.only)
        ]
        if subjects:
            print_table(Bench(options), group, subjects)


if __name__ == "__main__":
    main()
