#!/usr/bin/env python3
"""Scores the suspects of `jglean explain --alone` on bugs that are checked out elsewhere.

The cases file lists objects with `id`, `root`, `classpath`, `test`, `faulty` (each with `path`, `first`
and `last`), and perhaps `flags` and `environment`.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from real_bugs import CASE_SECONDS, RANKS, Json, Result


def run(binary: Path, case: Json, words: list[str], variables: Json) -> tuple[bytes, float]:
    """The output and the seconds."""
    command = [str(binary), *words, "--test", case["test"], "--classpath", case["classpath"], *case.get("flags", [])]
    environment = os.environ | case.get("environment", {}) | variables
    start = time.monotonic()
    done = subprocess.run(
        command, cwd=case["root"], env=environment, capture_output=True, timeout=CASE_SECONDS, check=False
    )
    return done.stdout, time.monotonic() - start


def score(binary: Path, case: Json, clues: Path | None, flags: list[str]) -> Result:
    variables = {"JGLEAN_CLUES": str(clues / f"{case['id']}.json")} if clues else {}
    output, seconds = run(binary, case, ["explain", "--alone", "--format", "json", *flags], variables)
    answer = json.loads(output or "{}")
    return Result(case, seconds, right_verdict=answer.get("passed") is False, places=answer.get("suspects", []))


def recording_seconds(binary: Path, case: Json) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return run(binary, case, ["record", "-o", f"{folder}/run.jgt"], {})[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--clues", type=Path, help="keep each case's clues here, for fit_suspects.py")
    parser.add_argument("--no-confirm", action="store_true", help="rank from the recording alone")
    parser.add_argument("--time", action="store_true", help="also record each test, and compare the times")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    binary, clues = args.binary.resolve(), args.clues and args.clues.resolve()
    ranks, ratios = [], []
    with ThreadPoolExecutor(args.jobs) as pool:
        flags = ["--no-confirm"] if args.no_confirm else []
        for result in pool.map(lambda case: score(binary, case, clues, flags), json.loads(args.cases.read_text())):
            ranks.append(result.rank("faulty"))
            warning = "" if result.right_verdict else " (no failure)"
            print(f"{result.case['id']:32} {result.seconds:5.1f} s  rank {ranks[-1] or '-'}{warning}", flush=True)
            if args.time:
                ratios.append(result.seconds / recording_seconds(binary, result.case))
    counts = (f"top-{most} {sum(rank is not None and rank <= most for rank in ranks)}" for most in RANKS)
    print(f"cases {len(ranks)},", ", ".join(counts))
    if ratios:
        print(f"the median case takes {statistics.median(ratios):.2f} times as long as recording it")


if __name__ == "__main__":
    main()
