#!/usr/bin/env python3
"""Measures `jglean watch`. Linux only. It edits ROOT, so give it a clone with no work of yours.

  speed FILE OLD NEW   The time from saving that edit to its verdicts and its cause, against Maven on the same tests.
  soak FILE OLD NEW    Memory, processes and folders while that edit is made and undone.
  edits                Whether a test whose verdict has changed is ever left out. A server that runs
                       every test after each edit gives the truth.
"""

import argparse
import json
import os
import queue
import random
import re
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from server import Server
from slips import SLIPS

Json = dict[str, Any]
SETTLE_SECONDS = 3


class Watcher:
    def __init__(self, args: argparse.Namespace, *flags: str) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        command = [args.binary, "watch", "--format=json", *flags, *(f"--build-arg={it}" for it in args.build_arg)]
        environment = {**os.environ, "TMPDIR": str(self.scratch)}
        self.process = subprocess.Popen(
            command, cwd=args.root, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.events: queue.Queue[Json] = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()
        self.first = self.next("verdicts")

    def read(self) -> None:
        for line in self.process.stdout or []:
            self.events.put(json.loads(line))

    def next(self, kind: str) -> Json:
        while (event := self.events.get(timeout=900))["event"] != kind:
            pass
        return event

    def children(self) -> list[int]:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(it) for task in tasks for it in task.read_text().split()]

    def stop(self) -> str:
        children = self.children()
        self.process.terminate()
        self.process.wait()
        time.sleep(1)
        left = [it for it in children if Path(f"/proc/{it}/cwd").exists()], list(self.scratch.iterdir())
        return f"left behind: {len(left[0])} processes, {len(left[1])} files"


def speed(args: argparse.Namespace) -> None:
    file, watcher = args.root / args.edit[0], Watcher(args, *(f"--test={it}" for it in args.test))
    good, rows = file.read_text(), []
    for _ in range(args.count):
        time.sleep(SETTLE_SECONDS)
        start = time.perf_counter()
        file.write_text(good.replace(args.edit[1], args.edit[2], 1))
        verdicts, seconds = watcher.next("verdicts"), time.perf_counter() - start
        assert watcher.next("explanation")["cause"]["confirmed"]
        cause = time.perf_counter() - start - seconds
        for _ in set(verdicts["failing"][1:]) - set(watcher.first["failing"]):
            watcher.next("explanation")
        time.sleep(SETTLE_SECONDS)
        tests = ",".join(sorted({it.split("(")[0] for it in verdicts["ran"]}))
        start = time.perf_counter()
        maven = ["mvn", "--offline", "test", f"-Dtest={tests}", *args.build_arg]
        subprocess.run(maven, cwd=args.root, capture_output=True, check=False)
        rows.append((seconds, cause, time.perf_counter() - start))
        file.write_text(good)
        watcher.next("verdicts")
    own, cause, peer = map(median, zip(*rows))
    print(f"{len(verdicts['ran'])} tests; Maven {peer:.2f} s")
    print(f"verdicts {own:.2f} s, {own / peer:.3f}; cause {cause:.2f} s later, {cause / peer:.2f}; {watcher.stop()}")


def usage(pid: int) -> tuple[int, float]:
    """Resident megabytes, and seconds of the processor."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    ticks = int(fields[11]) + int(fields[12])
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE") >> 20, ticks / os.sysconf("SC_CLK_TCK")


def soak(args: argparse.Namespace) -> None:
    file, watcher = args.root / args.edit[0], Watcher(args)
    good = file.read_text()

    def all_usage() -> list[tuple[int, float]]:
        return [usage(it) for it in [watcher.process.pid, *watcher.children()]]

    for save in range(1, args.count + 1):
        file.write_text(good.replace(args.edit[1], args.edit[2], save % 2) + f"// {save}\n")
        # Most saves come while the last failure is being explained.
        if watcher.next("verdicts")["failing"] and save % 10 == 1:
            watcher.next("explanation")
        if save in (args.count // 10, args.count):
            time.sleep(SETTLE_SECONDS)
            print(f"{save}: {[it[0] for it in all_usage()]} MB, {len(list(watcher.scratch.iterdir()))} folders")
    before = all_usage()
    time.sleep(30)
    print("CPU seconds in 30 s of rest:", [round(new[1] - old[1], 2) for old, new in zip(before, all_usage())])
    print(watcher.stop())
    file.write_text(good)


class Editor:
    """Makes one random edit of a kind. Each returns whether it has found a place."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.draw = root, random.Random(seed)
        self.commits = self.git("rev-list", "--first-parent", "--max-count=200", "HEAD").split()
        self.kinds: dict[str, Callable[[], bool]] = {
            "commit": self.commit,
            "mutant": lambda: self.change("src/main/**/*.java", [(re.escape(a), b) for a, b in SLIPS]),
            "constant": lambda: self.change(
                "src/main/**/*.java", [(r'(static final \w+ \w+ = ["-]?)(?<!UID = )(?=\w)', r"\g<1>1")]
            ),
            "resource": lambda: self.change("src/*/resources/**/*", [(r"[a-z]{3}", "zzz"), (r"\d", "77")]),
            "annotation": lambda: self.change("src/**/*.java", [(r"@(?!Override|Suppress|Test)[A-Z]\w+(\(.*\))?$", "")]),
            "override": self.override,
            "deletion": self.delete,
        }

    def git(self, *words: str) -> str:
        return subprocess.run(["git", *words], cwd=self.root, capture_output=True, text=True, check=True).stdout

    def pick(self, pattern: str) -> Path | None:
        files = sorted(it for it in self.root.glob(pattern) if it.is_file())
        return self.draw.choice(files) if files else None

    def commit(self) -> bool:
        """Goes back by one commit, and stays there."""
        old = self.commits.pop(0)
        self.git("checkout", "--quiet", "--force", "--detach", self.commits[0])
        return bool(self.git("diff", "--name-only", old, self.commits[0], "--", "src/main", "src/test", "pom.xml"))

    def change(self, pattern: str, rules: list[tuple[str, str]]) -> bool:
        if not (file := self.pick(pattern)):
            return False
        lines = file.read_bytes().decode("latin-1").split("\n")
        code = [at for at, line in enumerate(lines) if not line.strip().startswith(("*", "/", "#"))]
        places = [(at, old, new) for at in code for old, new in rules if re.search(old, lines[at])]
        if places:
            at, old, new = self.draw.choice(places)
            lines[at] = re.sub(old, new, lines[at], count=1)
            file.write_bytes("\n".join(lines).encode("latin-1"))
        return bool(places)

    def override(self) -> bool:
        method = self.draw.choice(['String toString() { return ""; }', "boolean equals(Object it) { return true; }"])
        return self.change("src/main/**/*.java", [(r"^(public (final )?class .*\{)", rf"\1 public {method}")])

    def delete(self) -> bool:
        if file := self.pick(self.draw.choice(["src/*/resources/**/*", "src/test/**/*.java"])):
            file.unlink()
        return bool(file)


def failing_of_all(server: Server) -> tuple[set[str], int] | None:
    """The tests that fail when all run, and how many there are. `None` if the project does not compile."""

    def complete(after: Callable[[Json], bool]) -> Json:
        has_begun = False
        while True:
            news: Json = server.receive().get("params") or {}
            has_begun |= after(news)
            if has_begun and news.get("complete"):
                return news

    server.command("jglean.startWatching")
    news = complete(lambda it: it.get("watching", False))
    if not news["error"]:
        server.command("jglean.runTests", tests=[it["test"] for it in news["tests"]])
        news = complete(lambda it: it.get("complete") is False)
    server.command("jglean.stopWatching")
    failing = {it["test"] for it in news["tests"] if it["verdict"] in ("failed", "unfinished")}
    return None if news["error"] else (failing, len(news["tests"]))


def edits(args: argparse.Namespace) -> None:
    editor, watcher = Editor(args.root, args.seed), Watcher(args, "--no-confirm", "--timeout=5")
    server, before = Server(args.binary, args.root), set(watcher.first["failing"])
    settings = {"buildArgs": args.build_arg, "confirm": False, "timeout": 5}
    server.notify("workspace/didChangeConfiguration", settings={"jglean": settings})
    shares: dict[str, list[float]] = {kind: [] for kind in editor.kinds}
    total: Counter[str] = Counter()
    while total["edits"] < args.count:
        kind = editor.draw.choice([*editor.kinds, "mutant", "mutant"])
        if not editor.kinds[kind]():
            continue
        seen = watcher.next("verdicts")
        truth = None if seen["errors"] else failing_of_all(server)
        while not watcher.events.empty():
            seen = next((it for it in [watcher.events.get()] if it["event"] == "verdicts"), seen)
        if truth:
            wrong = (truth[0] ^ set(seen["failing"])) - set(seen["outOfDate"])
            missed = wrong - set(seen["ran"])
            total.update(edits=1, flipping=truth[0] != before, missed=bool(missed), differing=bool(wrong - missed))
            shares[kind].append(len(seen["ran"]) / truth[1])
            if wrong:
                print(kind, seen["changed"], "left out:", sorted(missed), "differ:", sorted(wrong - missed), flush=True)
        if kind != "commit":
            editor.git("checkout", "--quiet", "--", ".")
            seen = watcher.next("verdicts")
            if set(seen["failing"]) != before:
                print(kind, "undone:", sorted(set(seen["failing"]) ^ before), flush=True)
        before = set(seen["failing"])
    print(dict(total), watcher.stop())
    for kind, own in shares.items():
        if own:
            print(f"{kind}: {len(own)} edits ran {sum(own) / len(own):.0%} of the suite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda it: Path(it).resolve())
    parser.add_argument("root", type=lambda it: Path(it).resolve())
    parser.add_argument("measure", choices=["speed", "soak", "edits"])
    parser.add_argument("edit", nargs="*")
    parser.add_argument("--test", action="append", default=[])
    parser.add_argument("--build-arg", action="append", default=[])
    parser.add_argument("--count", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    {"speed": speed, "soak": soak, "edits": edits}[args.measure](args)


if __name__ == "__main__":
    main()
