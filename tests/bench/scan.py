#!/usr/bin/env python3
"""Times `jglean literals` on the JDK's sources, beside a peer that lists literals with javac.

Example: scan.py target/release/jglean jdk-src -- java JavacLiterals.java
The peer gets the folder of java.base as its last argument.
"""

import argparse
from pathlib import Path

from measure import medians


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

    costs = medians(commands, options.runs)
    peer = next(iter(costs.values()))
    print("| Run | Wall s | CPU s | Peak MB | Peer's wall time / this |\n|---|--:|--:|--:|--:|")
    for label, cost in costs.items():
        figures = f"{cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f}"
        print(f"| {label} | {figures} | {peer.seconds / cost.seconds:.1f} |")


if __name__ == "__main__":
    main()
