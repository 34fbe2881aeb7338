#!/usr/bin/env python3
"""Runs `jglean generate` and EvoSuite 1.0.6 on the same classes, one after the other.

Both are scored as in score_generated.py, but a test of EvoSuite's that fails is only passed over.
A class for which EvoSuite's tests cannot be scored is left out of both means.
"""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

from score_generated import (
    AGENT,
    Json,
    coverage,
    jar,
    joined,
    killed,
    lay_out,
    measure,
    run,
    summary,
)

RUNTIME = "org.evosuite:evosuite-standalone-runtime:1.0.6"


def measure_evosuite(options: argparse.Namespace, target: Json) -> dict[str, float]:
    name, test = target["class"], target["class"] + "_ESTest"
    with tempfile.TemporaryDirectory(prefix="evosuite-") as scratch:
        root = Path(scratch)
        classpath = lay_out(target, root)
        start = time.monotonic()
        run(root, options.java8, "-jar", options.evosuite, "-class", name, "-projectCP", classpath, "-seed", "0",
            f"-Dsearch_budget={options.budget}", "-Dtest_dir=out", "-Dno_runtime_dependency=true")
        seconds = time.monotonic() - start
        classpath = joined(classpath, root / "tests", jar(RUNTIME))
        run(root, "javac", "--release", "8", "-encoding", "UTF-8", "-cp", classpath, "-d", "tests", *(root / "out").rglob("*.java"))
        with contextlib.suppress(subprocess.CalledProcessError):
            run(root, "java", "-cp", classpath, f"-javaagent:{jar(AGENT)}=includes={name}*",
                "org.junit.runner.JUnitCore", test)
        mutants = killed(root, name, classpath, [test], "--skipFailingTests=true", f"--excludedClasses={test}")
        figures = {"branches": coverage(root, name), "mutants": mutants, "seconds": seconds}
    print(f"{'  EvoSuite':22}", summary(figures), flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("binary", "classes", "evosuite", "java8"):
        parser.add_argument(argument, type=lambda text: Path(text).absolute())
    parser.add_argument("--budget", type=int, default=60, help="the seconds of EvoSuite's search")
    options = parser.parse_args()
    targets = [it for it in json.loads(options.classes.read_text()) if "EvoSuite" in it["branches"]]
    rows = []
    for target in targets:
        try:
            rows.append((measure(options.binary, target, mutants=True), measure_evosuite(options, target)))
        except subprocess.CalledProcessError as error:
            print(f"  EvoSuite: {Path(error.cmd[0]).name} failed: {error.stderr.decode(errors='replace')[:300]}")
    ours, theirs = ({key: mean(row[side][key] for row in rows) for key in rows[0][1]} for side in (0, 1))
    print(f"jglean: {summary(ours)}\nEvoSuite: {summary(theirs)}")
    print(f"jglean takes {ours['seconds'] / theirs['seconds']:.2f} of EvoSuite's time")


if __name__ == "__main__":
    main()
