#!/usr/bin/env python3
"""Has jglean write tests for small classes, and holds those tests against each case.json.

A case is a folder with `src/main/java` and `case.json`. The tests must compile, and pass under JUnit 4
on each of three pretended machines. A case may also have `src/test/java`: the project's own tests,
which jglean is not shown. They run after the generated ones in the same JVM, and must still pass.
The coverage that jglean reports must be JaCoCo's.

case.json:
  about        One sentence.
  class        The class to write tests for.
  libraries    Maven coordinates, besides JUnit 4.
  release      The language level, at most that of the JDK on PATH.
  branches     The least percentage of the class's branches that the generated tests take, by JaCoCo.
  says, never  Regular expressions that the generated source must, or must not, hold.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from score_generated import (
    AGENT,
    JUNIT,
    REPORTER,
    TEST,
    Json,
    compared,
    jar,
    joined,
    run,
)

MACHINES = [
    ["-Duser.timezone=UTC", "-Duser.language=en"],
    [
        "-Duser.timezone=Asia/Tokyo",
        "-Duser.language=de",
        "-Duser.name=second",
        "-XX:ActiveProcessorCount=7",
    ],
    [
        "-Duser.timezone=America/Lima",
        "-Duser.name=third",
        "-XX:ActiveProcessorCount=1",
        "-Dline.separator=\r\n",
    ],
]
COMPLAINT = re.compile(r"^\d+\) .*\s+.*|^.*error: .*", re.MULTILINE)


def libraries(key: Json) -> list[str]:
    return [jar(name) for name in key.get("libraries", []) + JUNIT]


def sources(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.java"))


def test_classes(folder: Path) -> list[str]:
    paths = [path for path in sources(folder) if TEST.search(path.read_text())]
    return [".".join(path.relative_to(folder).with_suffix("").parts) for path in paths]


def faults(binary: Path, key: Json, root: Path) -> list[str]:
    """What is wrong at the first stage that goes wrong."""
    name, out, own = key["class"], root / "out", root.parent / "own"
    if (root / "src/test/java").exists():
        (root / "src/test/java").rename(own)
    classpath = joined(root / "classes", *libraries(key))
    javac = [
        "javac",
        "-g",
        "--release",
        key["release"],
        "-encoding",
        "UTF-8",
        "-cp",
        classpath,
        "-d",
    ]
    try:
        run(root, *javac, "classes", *sources(root / "src/main/java"))
        flags = ["--format", "json", "--class", name, "--classpath", classpath, "-o", out]
        report = run(root, binary, "generate", *flags)
        text = "".join(path.read_text() for path in sources(out))
        wrong = [
            f"the tests lack {part}" for part in key.get("says", []) if not re.search(part, text)
        ]
        wrong += [
            f"the tests hold {found[0]}"
            for part in key.get("never", [])
            if (found := re.search(part, text))
        ]
        if wrong:
            return wrong
        run(root, *javac, "tests", *sources(out), *sources(own))
        junit = [
            "-ea",
            "-cp",
            joined(classpath, root / "tests"),
            "org.junit.runner.JUnitCore",
            *test_classes(out),
        ]
        run(root, "java", f"-javaagent:{jar(AGENT)}=includes={name}*", *MACHINES[0], *junit)
        figures = compared(root, name, report)
        if figures["branches"] < key["branches"]:
            return [f"branches is {figures['branches']:.0f}, not {key['branches']}"]
        if figures["error"]:
            return [f"its figures are {figures['error']:.1f} points from JaCoCo's"]
        for machine in MACHINES[1:]:
            run(root, "java", *machine, *junit, *test_classes(own))
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = ((error.stdout or b"") + (error.stderr or b"")).decode(errors="replace")
        reason = found[0] if (found := COMPLAINT.search(said)) else said
        return [f"{Path(error.cmd[0]).name} failed: {' '.join(reason.split())[:200]}"]
    return []


def check(binary: Path, case: Path, key: Json) -> bool:
    """Whether a case's tests are right. Prints what is not."""
    with tempfile.TemporaryDirectory(prefix="case-") as scratch:
        root = Path(scratch) / "project"
        shutil.copytree(case, root)
        subprocess.run(["chmod", "-R", "u+w", root], check=True)
        wrong = faults(binary, key, root)
    if wrong:
        print(f"{case.name} {key['class']}: {'; '.join(wrong)}", flush=True)
    return not wrong


def score(binary: Path, folders: list[Path], jobs: int = 1) -> tuple[int, int]:
    """The runs that are right, and all runs, of the cases in and below `folders`. A case is one run."""
    paths = sorted(path.resolve() for folder in folders for path in folder.rglob("case.json"))
    cases = {path.parent: key for path in paths if "class" in (key := json.loads(path.read_text()))}
    for name in (AGENT, REPORTER):
        jar(name)
    for key in cases.values():
        libraries(key)
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda case: check(binary.resolve(), case, cases[case]), cases))
    return sum(results), len(results)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    right, runs = score(args.binary, args.folders, args.jobs)
    print(f"{right} of {runs} runs are right")
    return 0 if right == runs > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
