#!/usr/bin/env python3
"""long_runs.py JGLEAN JARS [OTHER_JGLEAN]: how the cost of jglean grows with the size of its input.

JARS is JUnit 4's class path. OTHER_JGLEAN, such as an earlier release, explains the same loops in turn.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import medians

ROUNDS = 3
SIZES = (500_000, 5_000_000)
CLASSES = (1_200, 12_000)
LOOP_STEPS = 3_000_000

# The steps that each unit of `n` takes, and a method's body.
WORKLOADS = {
    "loop": (3, "long sum = 7;|for (int i = 0; i < n; i++) {|sum = (sum * 31 + i) % 1000003;|}|return sum;"),
    "wide": (3, "long sum = 7;|for (int i = 0; i < n; i++) {|sum = sum * 31 + i; sum ^= sum >>> 3;|}|return sum;"),
    "copies": (
        4,
        (
            "int[] all = new int[2000];|for (int i = 0; i < n; i++) {|all = Arrays.copyOf(all, 2000);"
            "|all[i % 2000] = i;|}|return all[1];"
        ),
    ),
    "queue": (
        5,
        (
            "Queue<Integer> all = new PriorityQueue<>();|for (int i = 0; i < n; i++) {|all.add(i * 7919 % n);|}"
            "|long sum = 0;|while (!all.isEmpty()) {|sum += all.poll();|}|return sum;"
        ),
    ),
    "map": (
        3,
        (
            "Map<Integer, Integer> all = new HashMap<>();|for (int i = 0; i < n; i++) {"
            "|all.put(i, all.getOrDefault(i / 2, 1) + 1);|}|return all.get(n - 1);"
        ),
    ),
    "stream": (2, "return java.util.stream.IntStream.range(0, n)|.map(i -> i * 3)|.filter(i -> i % 2 == 0)|.sum();"),
}

# Several seconds of loops, small calls, arrays and a map, all in project code.
SLOW_TEST = """public class SlowTest {
    static long next(long n) { return n % 2 == 0 ? n / 2 : 3 * n + 1; }
    @org.junit.Test public void runs() {
        java.util.Map<Integer, Integer> counts = new java.util.HashMap<>();
        int[] lengths = new int[8_000_000];
        for (int start = 1; start < lengths.length; start++) {
            for (long n = start; n != 1; n = next(n)) {
                lengths[start]++;
            }
            counts.merge(lengths[start], 1, Integer::sum);
        }
        org.junit.Assert.assertEquals(111, lengths[27]);
    }
}"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def recorded(jglean: str, jars: str, root: Path, workload: str, steps: int) -> list[str]:
    """Records a workload whole, and returns the command that explains it."""
    per_unit, body = WORKLOADS[workload]
    main = f"import java.util.*;|class Work {{|static long run(int n) {{|{body}|}}|}}"
    write(root / "src/main/java/Work.java", main.replace("|", "\n"))
    check = f"org.junit.Assert.assertEquals(-1, Work.run({steps // per_unit}));"
    test = f"public class WorkTest {{\n@org.junit.Test public void runs() {{\n{check}\n}}\n}}"
    write(root / "src/test/java/WorkTest.java", test)
    record = [jglean, "record", "--test", "WorkTest#runs", "--root", str(root), "--classpath", jars]
    subprocess.run([*record, "--max-steps", "100000000", "-o", root / "run.jgt"], capture_output=True, check=True)
    return [jglean, "explain", str(root / "run.jgt"), "--root", str(root)]


def exported(jglean: str, root: Path, classes: int) -> list[str]:
    members = (f'static class M{n} {{ boolean is(String s) {{ return s.equals("v{n}"); }} }}' for n in range(classes))
    write(root / "src/main/java/Outer.java", "class Outer {\n" + "\n".join(members) + "\n}")
    return [jglean, "literals", str(root)]


def print_growth(name: str, small: list[str], large: list[str]) -> None:
    one, other = medians({"small": small, "large": large}, ROUNDS).values()
    print(
        f"{name}: {one.cpu_seconds:.2f} to {other.cpu_seconds:.2f} CPU s (x{other.cpu_seconds / one.cpu_seconds:.1f}), "
        f"{one.megabytes:.0f} to {other.megabytes:.0f} MB (x{other.megabytes / one.megabytes:.1f})",
        flush=True,
    )


def print_slowdown(jglean: str, jars: str, root: Path) -> None:
    source, classpath = root / "src/test/java/SlowTest.java", f"{root / 'classes'}{os.pathsep}{jars}"
    write(source, SLOW_TEST)
    subprocess.run(["javac", "-g", "-cp", jars, "-d", root / "classes", source], check=True)
    record = [jglean, "record", "--test", "SlowTest#runs", "--root", str(root), "--classpath", classpath]
    commands = {
        "unrecorded": ["java", "-cp", classpath, "org.junit.runner.JUnitCore", "SlowTest"],
        "recorded": [*record, "--timeout", "600", "-o", str(root / "run.jgt")],
    }
    for name, cost in medians(commands, ROUNDS).items():
        print(f"{name}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s")


def main(jglean: str, jars: str, *others: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("loop", "wide"):
            binaries = enumerate((jglean, *others))
            loops = {it: recorded(it, jars, folder / f"{name}-{n}", name, LOOP_STEPS) for n, it in binaries}
            for binary, cost in medians(loops, ROUNDS).items():
                per_step = cost.megabytes * 1e6 / LOOP_STEPS
                print(f"{name}, {binary}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s, {per_step:.0f} B a step")
        for name in WORKLOADS:
            small, large = (recorded(jglean, jars, folder / f"{name}{it}", name, it) for it in SIZES)
            print_growth(name, small, large)
        small, large = (exported(jglean, folder / f"export{it}", it) for it in CLASSES)
        print_growth("export", small, large)
        print_slowdown(jglean, jars, folder / "slow")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
