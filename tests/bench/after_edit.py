#!/usr/bin/env python3
"""Times `jglean explain --test` after an edit, in turns with the build tool on the same test.

Example: after_edit.py target/release/jglean shop ShopTest#adds src/main/java/Shop.java -- mvn test -Dtest=ShopTest#adds
The edit is a blank line at the top of FILE, which changes its classes. It is undone at the end.
"""

import argparse
import subprocess
import time
from pathlib import Path
from statistics import median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("root", type=Path)
    parser.add_argument("test")
    parser.add_argument("file", type=Path)
    parser.add_argument("peer", nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    file, explain = args.root / args.file, [args.binary.resolve(), "explain", "--alone", "--test", args.test]
    original, seconds = file.read_bytes(), ([0.0] * args.runs, [0.0] * args.runs)
    try:
        # The first turn has jglean learn the build, and warms a daemon.
        for turn in range(args.runs + 1):
            for command, times in zip((explain, args.peer), seconds):
                file.write_bytes(b"\n" + file.read_bytes())
                start = time.perf_counter()
                subprocess.run(command, cwd=args.root, capture_output=True, check=command is explain)
                times[max(turn - 1, 0)] = time.perf_counter() - start
    finally:
        file.write_bytes(original)
    own, peer = map(median, seconds)
    print(f"{own:.2f} s against {peer:.2f} s: {own / peer:.2f}")


if __name__ == "__main__":
    main()
