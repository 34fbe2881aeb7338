#!/usr/bin/env python3
"""Times a step with its stack and variables, on a short and a ten times longer trace."""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from client import Session

# Five steps a turn.
SOURCE = """import java.util.*;
public class LongTest {
    static int mix(int sum, int next) {
        return sum * 31 + next;
    }
    @org.junit.Test public void test() {
        List<Integer> all = new ArrayList<>(); int[] cells = new int[1000]; int sum = 0;
        for (int i = 0; i < TURNS; i++) {
            sum = mix(sum, i);
            all.add(cells[i % 1000] = sum);
        }
        org.junit.Assert.assertEquals(0, sum);
    }
}
"""


def open_session(binary: Path, steps: int) -> Session:
    session = Session(binary, checks=False)
    with tempfile.TemporaryDirectory() as root:
        Path(root, "LongTest.java").write_text(SOURCE.replace("TURNS", str(steps // 5)))
        session.launch(test="LongTest#test", root=root, classpath=os.environ["JUNIT_CLASSPATH"])
    return session


def time_step(session: Session, command: str) -> float:
    start = time.perf_counter()
    session.move(command)
    session.locals(session.frames()[0])
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    sessions = {steps: open_session(Path(sys.argv[1]), steps) for steps in (20_000, 200_000)}
    commands = random.Random(0).choices(["stepBack", "next", "stepIn"], [3, 1, 1], k=3000)
    # In turns, so that both meet the same load.
    rows = [[time_step(session, command) for session in sessions.values()] for command in commands]
    for (steps, session), times in zip(sessions.items(), map(sorted, zip(*rows))):
        print(f"{steps} steps: median {times[len(times) // 2]:.2f} ms, p99 {times[len(times) * 99 // 100]:.2f} ms")
        session.close()


if __name__ == "__main__":
    main()
