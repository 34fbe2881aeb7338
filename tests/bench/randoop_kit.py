#!/usr/bin/env python3
"""Measures the branch coverage of real Randoop on library classes, with each kind of input.

`CLASSES` is Randoop's own mining, `literals` the plain export, and `randoop` all that
`jglean randoop` writes. Only what Randoop itself runs is counted. Randoop has no guards.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from coverage import JAVA
from score_generated import AGENT, Json, coverage, jar, joined, lay_out, run, summary

VARIANTS = ["CLASSES", "literals", "randoop"]
LIMITS = ["--time-limit=0", "--attempted-limit=5000", "--dont-output-tests", "--progressdisplay=false"]
TIMEOUT = 60


def flags_of(variant: str, binary: Path, name: str, root: Path, classpath: str) -> list[str]:
    if variant != "CLASSES":
        run(root, binary, variant, "--class", name, "--classpath", classpath, "-o", variant)
    if variant == "randoop":
        return (root / "randoop/arguments").read_text().splitlines()
    return [f"--testclass={name}", f"--literals-file={variant}"]


def measure(options: argparse.Namespace, target: Json) -> dict[str, float]:
    name, figures = target["class"], {}
    with tempfile.TemporaryDirectory(prefix="randoop-") as scratch:
        root = Path(scratch)
        classpath = lay_out(target, root)
        for variant in options.variants:
            command = [*JAVA, f"-javaagent:{jar(AGENT)}=includes={name}*,append=false"]
            command += ["-cp", joined(classpath, root / "randoop/classes", options.randoop), "randoop.main.Main"]
            command += ["gentests", *LIMITS, *flags_of(variant, options.binary, name, root, classpath)]
            # JaCoCo still writes what was covered when the time is up.
            done = subprocess.run(["timeout", str(TIMEOUT), *command], cwd=root, capture_output=True, check=False)
            if done.returncode != 0:
                print(f"{name}, {variant}: status {done.returncode}: {done.stdout[-400:].decode(errors='replace')}")
            figures[variant] = coverage(root, name)
    print(f"{name.rpartition('.')[2]:26}", summary(figures), flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("binary", "classes", "randoop"):
        parser.add_argument(argument, type=lambda text: Path(text).absolute())
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--only", nargs="+", metavar="SIMPLE_NAME")
    options = parser.parse_args()
    targets = json.loads(options.classes.read_text())
    rows = [measure(options, it) for it in targets if not options.only or it["class"].rpartition(".")[2] in options.only]
    print("mean:", summary({variant: mean(row[variant] for row in rows) for variant in options.variants}))


if __name__ == "__main__":
    main()
