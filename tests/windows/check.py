#!/usr/bin/env python3
"""Uses jglean as on Windows: on files with CRLF, in a folder with blanks and Cyrillic letters.

Each check says what must hold, and returns what jglean answered. The checks run with BINARY on this
system, whichever that is. With --wine they also run under wine, and must get the same answers.
They need psutil, a JDK, and Maven and Gradle on PATH.
"""

import argparse
import difflib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from systems import (
    Editor,
    Messages,
    System,
    log_of,
    processes_of,
    wait_until,
    wine_path,
)

EXAMPLE = Path(__file__).resolve().parents[1] / "example"
GATE = "src/main/java/demo/Gate.java"
LIMITS = "src/main/java/demo/Limits.java"
GATE_TEST = "src/test/java/demo/GateTest.java"
VAN = "demo.GateTest#aVanMayPass"
SLIP = ("Limits.TONNES * 1000", "Limits.TONNES * 100")
REPOSITORY = Path.home() / ".m2/repository"
JUNIT = [
    REPOSITORY / "junit/junit/4.13.2/junit-4.13.2.jar",
    REPOSITORY / "org/hamcrest/hamcrest-core/1.3/hamcrest-core-1.3.jar",
]

Check = Callable[[System, Path], Any]
CHECKS: dict[str, Check] = {}


def check(function: Check) -> Check:
    CHECKS[function.__name__] = function
    return function


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline="\r\n")


def edit(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="utf-8")
    assert old in text, f"{file} has no {old}"
    write(file, text.replace(old, new))


def add_test(root: Path, name: str, body: str) -> str:
    method = f"  @Test public void {name}() throws Exception {{ {body} }}"
    edit(root / GATE_TEST, "class GateTest {", "class GateTest {\n" + method)
    return f"demo.GateTest#{name}"


def keep_as_good(system: System, root: Path) -> str:
    return "--fixed-root=" + system.path(
        shutil.copytree(root, root.with_name(root.name + " (old)"))
    )


def add_jars(root: Path) -> None:
    (root / "lib").mkdir()
    for jar in JUNIT:
        shutil.copy(jar, root / "lib")


def confirmed_cause(system: System, root: Path, *flags: str) -> Any:
    explanation = system.ask(root, "explain", "--test", VAN, *flags)
    assert explanation["cause"]["confirmed"], explanation["cause"]
    explanation.pop("trace", None)
    return explanation


@check
def literals(system: System, root: Path) -> Any:
    edit(root / GATE, "open sesame", "сезам, откройся")
    system.run(root, "literals", "src", "--output", "значения.txt")
    written = (root / "значения.txt").read_text(encoding="utf-8")
    assert "long:12000" in written, written
    return written


@check
def export(system: System, root: Path) -> Any:
    with system.start(root, "serve") as server:
        editor = Editor(server, system.uri(root))
        text = (root / GATE).read_bytes().decode().replace("open sesame", "not yet saved")
        document = {"uri": system.uri(root / GATE), "languageId": "java", "version": 1}
        editor.notify("textDocument/didOpen", textDocument={**document, "text": text})
        answer = editor.answer_to(editor.command("jglean.exportLiterals", output="значения.txt"))
    written = (root / "значения.txt").read_text(encoding="utf-8")
    assert "not yet saved" in written and "open sesame" not in written, written
    return [system.portable(answer, root), written]


@check
def explain(system: System, root: Path) -> Any:
    good = keep_as_good(system, root)
    edit(root / GATE, *SLIP)
    through_maven = confirmed_cause(system, root, good)
    assert through_maven["cause"]["line"] == 24, through_maven["cause"]
    # The second time, it starts the JVM as Maven did.
    assert confirmed_cause(system, root, good) == through_maven
    assert "Building" not in log_of(root).read_text(encoding="utf-8")
    return through_maven


@check
def gradle_wrapper(system: System, root: Path) -> Any:
    if not system.spells_cyrillic:
        # Gradle itself cannot run tests in a folder that Java cannot spell.
        root = root.rename(root.with_name("My project"))
    (root / "pom.xml").unlink()
    add_jars(root)
    write(root / "settings.gradle", "rootProject.name = 'example'")
    script = "plugins { id 'java' }\ndependencies { testImplementation fileTree('lib') }"
    write(root / "build.gradle", script)
    gradle = shutil.which("gradle") or "gradle"
    if system.is_wine:
        # The same template makes this script and a wrapper's, which would download Gradle.
        batch_file = wine_path(Path(gradle).resolve().with_suffix(".bat"))
        write(root / "gradlew.bat", f'@"{batch_file}" %*')
        write(root / "gradlew", "#!/bin/sh\nexit 1")
        # Wine lacks the call by which Gradle watches files.
        write(root / "gradle.properties", "org.gradle.vfs.watch=false")
    good = keep_as_good(system, root)
    edit(root / GATE, *SLIP)
    return confirmed_cause(system, root, good)


@check
def compile_error(system: System, root: Path) -> Any:
    edit(root / GATE, "Limits.TONNES", "Limits.TONS")
    system.run(root, "explain", "--test", VAN, status=1)
    said = log_of(root).read_text(encoding="utf-8").replace("\\", "/")
    assert f"\n{GATE}:24" in said and "Limits.TONS" in said, said
    return said[said.index("error:") :]


@check
def rename_in_case(system: System, root: Path) -> Any:
    good = keep_as_good(system, root)
    renamed = (root / LIMITS).rename((root / LIMITS).with_name("LIMITS.java"))
    for file in [renamed, root / GATE]:
        edit(file, "Limits", "LIMITS")
    edit(root / GATE, ' ? "too heavy"', ' || LIMITS.class.getName().endsWith("S") ? "too heavy"')
    edit(root / GATE_TEST, "Gate.weigh(3500));", 'Gate.weigh(3500)); Class.forName("demo.Limits");')
    edit(root / GATE_TEST, "aVanMayPass()", "aVanMayPass() throws Exception")
    return confirmed_cause(system, root, good)


@check
def long_class_path(system: System, root: Path) -> Any:
    add_jars(root)
    for number in range(900):
        zipfile.ZipFile(root / f"lib/{number}-{'library' * 15}.jar", "w").close()
    good = keep_as_good(system, root)
    edit(root / GATE, *SLIP)
    return confirmed_cause(system, root, good, "--classpath=lib/*")


@check
def files_around_classes(system: System, root: Path) -> Any:
    classes = 'new java.io.File(GateTest.class.getResource("/").toURI())'
    body = f'assertEquals(true, new java.io.File({classes}, "../../pom.xml").exists());'
    test = add_test(root, "findsItsPom", body)
    verdicts = [system.ask(root, "explain", "--test", test)["passed"] for _ in range(2)]
    assert verdicts == [True, True]


@check
def generate(system: System, root: Path) -> Any:
    answer = system.ask(root, "generate", "--class", "demo.Gate", "--all")
    written = (root / answer["classes"][0]["path"]).read_text(encoding="utf-8")
    assert '"open sesame"' in written, written
    return [answer, written]


@check
def watch(system: System, root: Path) -> Any:
    # Its path is longer than the 260 characters that Windows takes as it is.
    data = "/".join(["data", *["folder" * 8] * 5, "word.txt"])
    write(root / data, "closed")
    read = f'new String(java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("{data}")))'
    reader = add_test(root, "readsItsAnswer", f'assertEquals({read}, Gate.ask(""));')
    with system.start(root, "watch", "--format=json") as watcher:
        events = Messages(watcher.stdout, lambda pipe: pipe.readline())
        start = events.next()
        assert len(start["ran"]) == 3 and not start["failing"], start
        edit(root / GATE, *SLIP)
        verdicts, explanation = events.next(), events.next()
        assert verdicts["ran"] == verdicts["failing"] == [VAN], verdicts
        assert explanation["cause"]["confirmed"], explanation
        write(root / data, "open")
        after_data = events.next()
        assert after_data["ran"] == [reader], after_data
    explanation.pop("trace", None)
    return system.portable([start, verdicts, explanation, after_data], root)


def add_endless_test(system: System, root: Path) -> str:
    """It starts a JVM of its own, and each of the two makes a file and then sleeps."""
    sleep = "Thread.sleep(Long.MAX_VALUE);"
    main = f'new java.io.File("child").createNewFile(); {sleep}'
    helper = f"class Child {{ public static void main(String[] a) throws Exception {{ {main} }} }}"
    write(root / "src/test/java/demo/Child.java", "package demo; " + helper)
    java = 'System.getProperty("java.home") + "/bin/java"'
    start = f'new ProcessBuilder({java}, "-cp", "target/test-classes", "demo.Child").start();'
    return add_test(root, "neverEnds", start + sleep)


def wait_for_child(root: Path) -> None:
    wait_until((root / "child").exists, lambda: "the test has not started")
    assert sum(name.startswith("java") for name in processes_of(root)) == 3, processes_of(root)


def wait_until_only(root: Path, count: int) -> None:
    wait_until(lambda: len(processes_of(root)) == count, lambda: f"left: {processes_of(root)}")


@check
def cancel(system: System, root: Path) -> Any:
    test = add_endless_test(system, root)
    with system.start(root, "serve") as server:
        editor = Editor(server, system.uri(root))
        request = editor.command("jglean.recordTest", test=test, timeout=3600)
        wait_for_child(root)
        editor.notify("$/cancelRequest", id=request)
        assert editor.answer_to(request)["error"]["code"] == -32800
        wait_until_only(root, 1)
        assert server.poll() is None


@check
def interrupt(system: System, root: Path) -> Any:
    test = add_endless_test(system, root)
    with system.start(root, "explain", "--test", test, "--timeout=3600") as process:
        wait_for_child(root)
        # Wine turns this signal into Ctrl-C. On Windows itself, that would reach this script too.
        process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        wait_until_only(root, 0)


@check
def killed(system: System, root: Path) -> Any:
    """Editors end a server in this way. Only on Windows does the system then end its children."""
    test = add_endless_test(system, root)
    with system.start(root, "explain", "--test", test, "--timeout=3600"):
        wait_for_child(root)
    wait_until_only(root, 0)


def answer_of(name: str, system: System) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "Мой проект"
        for file in [EXAMPLE / "pom.xml", *EXAMPLE.glob("src/**/*.java")]:
            write(root / file.relative_to(EXAMPLE), file.read_text(encoding="utf-8"))
        try:
            return json.dumps(CHECKS[name](system, root), indent=1, ensure_ascii=False)
        except Exception as error:
            if log_of(root).exists():
                error.add_note(log_of(root).read_text(encoding="utf-8"))
            raise


def holds(name: str, systems: list[System]) -> bool:
    answers, has_failed = [], False
    for system in systems:
        if name == "killed" and not system.is_windows:
            print(f"left out {name}: it is not promised on {system.name}", flush=True)
            continue
        try:
            answers.append(answer_of(name, system).splitlines())
            difference = difflib.unified_diff(answers[0], answers[-1], lineterm="")
            assert answers[0] == answers[-1], "\n".join(difference)
            print(f"ok      {name}: {system.name}", flush=True)
        except Exception:  # noqa: BLE001
            print(f"FAILED  {name}: {system.name}\n{traceback.format_exc()}", flush=True)
            has_failed = True
    return not has_failed


def wine_systems(binary: Path, jdk: Path) -> list[System]:
    maven = Path(shutil.which("mvn") or "mvn").resolve().parent
    # The run on Linux has fetched what Maven needs.
    shared = {"JAVA_HOME": wine_path(jdk), "WINEPATH": wine_path(maven), "MAVEN_ARGS": "--offline"}
    # Wine's cmd cannot expand the pattern by which mvn.cmd looks for this jar.
    shared["CLASSWORLDS_JAR"] = wine_path(next(maven.parent.glob("boot/plexus-classworlds-*.jar")))
    # Neither tool can run tests from folders that Java cannot spell, with or without jglean.
    shared["MAVEN_OPTS"] = os.environ.get("MAVEN_OPTS", "") + " -Djava.io.tmpdir=C:/windows/temp"
    shared["GRADLE_USER_HOME"] = "C:/gradle"
    command = ["wine", str(binary)]
    russian, english = ({**shared, "LC_ALL": f"{it}.UTF-8"} for it in ["ru_RU", "en_US"])
    return [
        System("Russian Windows", command, russian, is_wine=True),
        System("English Windows", command, english, is_wine=True, spells_cyrillic=False),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("names", nargs="*", metavar="CHECK", choices=[[], *CHECKS])
    parser.add_argument("--wine", nargs=2, type=Path, metavar=("EXE", "JDK"))
    arguments = parser.parse_args()
    systems = [
        System(sys.platform, [str(arguments.binary.resolve())], spells_cyrillic=os.name != "nt")
    ]
    java = ["java", "Bystander.java"]
    if arguments.wine:
        systems += wine_systems(*arguments.wine)
        # Wine's own processes start with this one, and so belong to no check.
        java = ["wine", str(arguments.wine[1] / "bin/java.exe"), "Bystander.java"]
    pipe = subprocess.PIPE
    with subprocess.Popen(java, cwd=Path(__file__).parent, stdin=pipe, stdout=pipe) as bystander:
        assert bystander.stdout and bystander.stdout.readline().strip() == b"ready"
        results = [holds(name, systems) for name in arguments.names or CHECKS]
        assert bystander.poll() is None, "a JVM that jglean had not started has been ended"
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
