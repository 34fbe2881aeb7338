#!/usr/bin/env python3
"""Times `jglean literals` on the JDK's sources, beside a peer that lists literals with javac.

Example: scan.py target/release/jglean jdk-src -- java JavacLiterals.java
The peer gets the folder of java.base as its last argument. Needs a Unix system.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

KILOBYTE = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss * KILOBYTE / 1e6)


def describe(folder: Path) -> str:
    sizes = [path.stat().st_size for path in folder.rglob("*.java")]
    return f"{len(sizes):,} files, {sum(sizes) / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jglean")
    parser.add_argument("sources", type=Path, help="the JDK's src.zip, unpacked")
    parser.add_argument("peer", nargs="+", help="the peer's command")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    base = options.sources / "java.base"
    commands = {f"peer, {describe(base)}": [*options.peer, str(base)]}
    for folder in (base, options.sources):
        for policy in ("written", "classic", "rich"):
            command = [options.jglean, "literals", str(folder), "--policy", policy]
            commands[f"{policy}, {describe(folder)}"] = command

    # In turns, so that a busy moment slows all of them alike.
    rounds = [[run_once(command) for command in commands.values()] for _ in range(options.runs)]
    medians = [Cost(*map(median, zip(*costs))) for costs in zip(*rounds)]
    print("| Run | Wall s | CPU s | Peak MB | Peer's wall time / this |\n|---|--:|--:|--:|--:|")
    for label, cost in zip(commands, medians):
        figures = f"{cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f}"
        print(f"| {label} | {figures} | {medians[0].seconds / cost.seconds:.1f} |")


if __name__ == "__main__":
    main()
