#!/usr/bin/env python3
"""Times `jglean explain` on pairs of Microbat traces, beside `gzip -6` on the same two files.

Example: traces.py target/release/jglean 20k-steps 200k-steps
Each case is a folder with buggy/, fixed/, traces/buggy.exec and traces/fixed.exec.
"""

import argparse
from pathlib import Path

from measure import medians


def commands(jglean: str, case: Path) -> dict[str, list[str]]:
    buggy, fixed = (str(case / "traces" / f"{side}.exec") for side in ("buggy", "fixed"))
    roots = ["--root", str(case / "buggy"), "--fixed-root", str(case / "fixed")]
    return {
        "jglean": [jglean, "explain", buggy, "--fixed", fixed, *roots],
        "gzip": ["gzip", "-6", "-c", buggy, fixed],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jglean")
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()

    print("| Case | Wall s | CPU s | Peak MB | gzip wall s | Share of gzip's time |\n|---|--:|--:|--:|--:|--:|")
    for case in options.cases:
        own, gzip = medians(commands(options.jglean, case), options.runs).values()
        figures = f"{own.seconds:.3f} | {own.cpu_seconds:.2f} | {own.megabytes:.0f} | {gzip.seconds:.2f}"
        print(f"| {case.name} | {figures} | {own.seconds / gzip.seconds:.2f} |")


if __name__ == "__main__":
    main()
