#!/usr/bin/env python3
"""Counts the real bugs on which some test that `jglean generate` wrote for the good version fails.

It is the yardstick for `real_bugs.py --mode diff`. Any failure counts, whichever change it is about.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from real_bugs import Json, download, faulty_classes, jar, lay_out
from score_generated import JUNIT
from score_generated import jar as other_jar


def is_caught(binary: Path, case: Json, cache: Path) -> bool:
    libraries = [str(jar(cache, it)) for it in case["dependencies"] if "junit" not in it]
    classpath = os.pathsep.join([*map(other_jar, JUNIT), *libraries])
    flags = case.get("flags", [])
    with tempfile.TemporaryDirectory(prefix="real-bug-") as name:
        folder = Path(name)

        def run(*command: object) -> str:
            done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, check=False)
            return done.stdout.decode(errors="replace")

        def javac(output: str, sources: list[Path], source_path: str) -> None:
            options = [it.removeprefix("--javac-arg=") for it in flags]
            run("javac", *options, "-encoding", "ISO-8859-1", "-d", output, "-cp", classpath, "-sourcepath", source_path, *sources)

        lay_out(case, cache, folder, "diff")
        classes = faulty_classes(case)
        run(binary, "generate", "--root", "good", "--classpath", classpath, "-o", "tests", *flags, "--class", *classes)
        javac("old", list(folder.glob("tests/**/*.java")), "good/src/main/java")
        javac("new", list(folder.glob("buggy/src/main/java/**/*.java")), "buggy/src/main/java")
        tests = [f"{it}GeneratedTest" for it in classes if (folder / "old" / f"{it.replace('.', '/')}GeneratedTest.class").exists()]
        entries = os.pathsep.join(["new", "old", "buggy/src/main/resources", classpath])
        output = run("timeout", "60", "java", "-ea", "-cp", entries, "org.junit.runner.JUnitCore", *tests)
    failures = re.findall(r"^\d+\) .*\n(.*)", output, re.MULTILINE)
    caught = any(not re.search(r"NoSuch(Method|Field)Error|IllegalAccessError", it) for it in failures)
    print(f"{case['id']:56} {len(tests)} classes of tests, {'caught' if caught else 'not caught'}", flush=True)
    return caught


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/jglean-real-bugs")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    cases = json.loads(arguments.cases.read_text())
    arguments.cache.mkdir(parents=True, exist_ok=True)
    download(cases, arguments.cache)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        caught = list(pool.map(lambda it: is_caught(arguments.binary.resolve(), it, arguments.cache), cases))
    print(f"{sum(caught)} of {len(cases)} caught")


if __name__ == "__main__":
    main()
