"""Time and peak memory of commands. Needs a Unix system."""

import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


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
    return Cost(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss * MAXRSS_UNIT / 1e6)


def medians(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """Runs labelled commands in turns, so that a busy moment slows all of them alike."""
    rounds = [[run_once(command) for command in commands.values()] for _ in range(runs)]
    return {label: Cost(*map(median, zip(*costs))) for label, costs in zip(commands, zip(*rounds))}
