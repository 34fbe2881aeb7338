#!/usr/bin/env python3
"""record.py JGLEAN ROOT CLASS#METHOD JARS: what recording costs, as a ratio to a plain run.

ROOT has the sources of a JUnit 4 test that is alone in its class, and JARS is JUnit's class path.
Both sides are whole processes on compiled classes, run in turn.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 11


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=False)
    return time.perf_counter() - start


def main(jglean: str, root: str, test: str, jars: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trace, classpath = Path(folder, "run.jgt"), folder + os.pathsep + jars
        sources = [str(file) for file in Path(root).rglob("*.java")]
        subprocess.run(["javac", "-g", "-cp", jars, "-d", folder, *sources], check=True)
        plain = ["java", "-cp", classpath, "org.junit.runner.JUnitCore", test.split("#")[0]]
        recorded = [jglean, "record", "--test", test, "--root", root]
        recorded += ["--classpath", classpath, "-o", str(trace)]
        # The first use compiles the agent.
        subprocess.run(recorded, check=True)
        rounds = [(seconds(plain), seconds(recorded)) for _ in range(ROUNDS)]
        without, with_ = (statistics.median(times) for times in zip(*rounds))
        print(f"unrecorded {without:.2f} s, recorded {with_:.2f} s, ratio {with_ / without:.2f}")
        print(f"trace {trace.stat().st_size:,} bytes")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
