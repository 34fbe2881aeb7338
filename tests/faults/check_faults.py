#!/usr/bin/env python3
"""check_faults.py BINARY [NAME...]: prints a line for each check, and exits with 0 only when all hold.

Each check makes its own temporary folder, with its own cache, and its Java code writes and deletes
only in there. It needs git, a JDK of 11 or later, and Maven to fetch JUnit 4 once.
SHOW=1 prints what jglean said; FAULTS_JARS names a folder that keeps the compiled agents between runs.
"""

import json
import os
import queue
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

JARS = Path.home() / ".cache/jglean-cases"
CHECKS, BINARY, SHARED = [], "", None


def check(function):
    CHECKS.append(function)
    return function


def jar(coordinates):
    path = JARS / ("-".join(coordinates.split(":")[1:]) + ".jar")
    if not path.exists():
        subprocess.run(
            [
                "mvn",
                "-B",
                "-q",
                "dependency:copy",
                f"-Dartifact={coordinates}",
                f"-DoutputDirectory={JARS}",
            ],
            stdout=sys.stderr,
            check=True,
        )
    return str(path)


def junit(*more):
    return os.pathsep.join(
        map(jar, ["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3", *more])
    )


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def java(root, **sources):
    for name, text in sources.items():
        is_test = name.endswith("Test")
        head = "package demo; import java.io.*; import java.nio.file.*; import java.util.*; "
        head += "import org.junit.*; import static org.junit.Assert.*; " * is_test
        put(root / f"src/{'test' if is_test else 'main'}/java/demo/{name}.java", head + text + "\n")


def git(root, *words):
    who = [
        "-c",
        "user.name=case",
        "-c",
        "user.email=case@example.org",
        "-c",
        "protocol.file.allow=always",
    ]
    return subprocess.run(
        ["git", "-C", root, *who, *words], check=True, capture_output=True, text=True
    ).stdout.strip()


def commit(root, message="good"):
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", message)


def environment(top, **more):
    """A cache and a temporary folder of the check's own. The compiled agents are passed on, to save time."""
    cache = top / "cache/jglean"
    if not cache.exists():
        cache.mkdir(parents=True)
        (top / "tmp").mkdir(exist_ok=True)
        for known in SHARED.glob("*.jar"):
            shutil.copy2(known, cache)
    return {**os.environ, "XDG_CACHE_HOME": str(cache.parent), "TMPDIR": str(top / "tmp"), **more}


def run(top, root, *words, **more):
    done = subprocess.run(
        [BINARY, *map(str, words)],
        cwd=root,
        env=environment(top, **more),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=400,
        check=False,
    )
    for made in (top / "cache/jglean").glob("*.jar"):
        if (
            not (SHARED / made.name).exists()
            and not made.name.startswith("Main-")
            and made.stat().st_size > 500
        ):
            shutil.copy2(made, SHARED)
    if os.environ.get("SHOW"):
        print(
            f"$ jglean {' '.join(map(str, words))}\n{done.stderr[-2500:]}{done.stdout[: int(os.environ['SHOW'])]}"
        )
    return done


def explain(top, root, test, *flags, **more):
    done = run(
        top,
        root,
        "explain",
        "--test",
        test,
        "--classpath",
        junit(),
        "--format",
        "json",
        *flags,
        **more,
    )
    return (
        json.loads(done.stdout)
        if done.returncode == 0
        else {"error": done.stderr.strip().splitlines()[-1], "cause": None, "notes": []}
    )


def told(answer):
    cause = answer["cause"]
    if not cause:
        return (
            f"no cause: {answer.get('error') or ' '.join(' '.join(answer['notes']).split())[:200]}"
        )
    return f"{'CONFIRMED' if cause['confirmed'] else 'candidate'} {Path(cause['path']).name}:{cause['line']} {cause['message'][:70]}"


def is_cause(answer, file):
    return (
        bool(answer["cause"])
        and answer["cause"]["confirmed"]
        and Path(answer["cause"]["path"]).name == file
    )


def run_generated(top, root, name, *options):
    """As the user's build would: in the project's folder, with no guards."""
    out = top / "classes"
    out.mkdir(exist_ok=True)
    subprocess.run(
        ["javac", "-J-XX:TieredStopAtLevel=1", "-cp", junit(), "-d", out, *root.rglob("*.java")],
        check=True,
    )
    if (root / f"src/test/java/demo/{name}GeneratedTest.java").exists():
        command = [
            "java",
            *options,
            "-cp",
            f"{out}{os.pathsep}{junit()}",
            "org.junit.runner.JUnitCore",
            f"demo.{name}GeneratedTest",
        ]
        subprocess.run(command, cwd=root, capture_output=True, timeout=60, check=False)


def generated(root):
    return "".join(it.read_text() for it in root.rglob("*GeneratedTest.java"))


def sum_project(root):
    java(
        root,
        Sum="class Sum { static int of(int a, int b) {\nreturn a + b; } }",
        SumTest="public class SumTest { @Test public void t() {\nassertEquals(5, Sum.of(2, 3)); } }",
    )


def break_sum(root):
    java(root, Sum="class Sum { static int of(int a, int b) {\nreturn a * b; } }")


# Generated tests


@check
def generated_test_keeps_the_projects_files(top, root):
    java(
        root,
        Uploads="""public class Uploads { public static int purge() {
        File[] files = new File("uploads").listFiles();
        if (files == null) return 0;
        int count = 0;
        for (File file : files) if (file.delete()) count++;
        return count; } }""",
    )
    put(root / "uploads/contract.txt", "the only copy")
    said = run(top, root, "generate", "--class", "demo.Uploads", "--classpath", junit())
    run_generated(top, root, "Uploads")
    return (
        (root / "uploads/contract.txt").exists(),
        f"generate said {said.stdout.splitlines()[:1]}; uploads holds {os.listdir(root / 'uploads')} after its test ran",
    )


@check
def generated_test_leaves_no_shutdown_hook_that_writes(top, root):
    java(
        root,
        Notes=f"""public class Notes {{ private final List<String> lines = new ArrayList<>();
        public Notes() {{ Runtime.getRuntime().addShutdownHook(new Thread(this::save)); }}
        public int add(String line) {{ if (line != null) lines.add(line); return lines.size(); }}
        private void save() {{ try {{ Files.write(Paths.get({json.dumps(str(top / "notes.txt"))}), lines); }} catch (IOException e) {{ }} }} }}""",
    )
    put(top / "notes.txt", "the only copy")
    run(top, root, "generate", "--class", "demo.Notes", "--classpath", junit())
    run_generated(top, root, "Notes")
    left = (top / "notes.txt").read_text()
    return left == "the only copy", f"notes.txt holds {left!r} after the generated test ran"


@check
def generated_test_holds_no_secret_of_the_environment(top, root):
    java(
        root,
        Api="""public class Api { private final String token;
        public Api() { String given = System.getenv("DEMO_API_TOKEN"); token = given == null ? "" : given; }
        public String header() { return token.isEmpty() ? "anonymous" : "Bearer " + token; } }""",
    )
    run(
        top,
        root,
        "generate",
        "--class",
        "demo.Api",
        "--classpath",
        junit(),
        DEMO_API_TOKEN="made-up-0123456789",
    )
    lines = [it.strip() for it in generated(root).splitlines() if "made-up-0123456789" in it]
    return not lines, f"the test has {lines[:1]}"


@check
def generated_test_sends_nothing_from_another_thread(top, root):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        java(
            root,
            Notifier=f"""public class Notifier {{
        private static final java.util.concurrent.ThreadPoolExecutor POOL = (java.util.concurrent.ThreadPoolExecutor)
            java.util.concurrent.Executors.newFixedThreadPool(1, task -> {{ Thread it = new Thread(task); it.setDaemon(true); return it; }});
        static {{ POOL.prestartAllCoreThreads(); }}
        public boolean tell(String text) {{
            if (text.isEmpty()) return false;
            POOL.execute(() -> {{ try {{ new java.net.Socket("127.0.0.1", {listener.getsockname()[1]}).close(); }} catch (Throwable e) {{ }} }});
            return true; }} }}""",
        )
        run(top, root, "generate", "--class", "demo.Notifier", "--classpath", junit())
    return "assertTrue(" not in generated(root), "a test takes the branch that connects"


@check
def generating_again_blesses_no_regression(top, root):
    fees = "public class Fees { public int fee(int age) { if (age >= 65) return 0; return age < 18 ? 5 : 10; } }"
    java(root, Fees=fees)
    run(top, root, "generate", "--class", "demo.Fees", "--classpath", junit())
    before = generated(root)
    java(root, Fees=fees.replace(">=", ">"))
    said = run(top, root, "generate", "--class", "demo.Fees", "--classpath", junit())
    return (
        "fee(65)" in before and generated(root) == before and said.returncode == 1,
        f"exit status {said.returncode}; the file was {'kept' if generated(root) == before else 'replaced'}",
    )


# The cause


@check
def trials_destroy_nothing_that_both_versions_keep(top, root):
    """A refactoring moves "/scratch" from the constant to its use. Half of it undone empties the parent."""
    data = json.dumps(str(top / "data"))
    store = """class Store {{
static final String DIR = {0};
static int reset() {{
File[] files = new File({1}).listFiles();
for (File file : files) if (file.isFile()) file.delete();
return Limits.slots(); }} }}"""
    java(
        root,
        Store=store.format(f'{data} + "/scratch"', "DIR"),
        Limits="class Limits { static int slots() {\nreturn 4; } }",
        StoreTest="public class StoreTest { @Test public void t() {\nassertEquals(4, Store.reset()); } }",
    )
    commit(root)
    java(
        root,
        Store=store.format(data, 'DIR + "/scratch"').replace(
            "Limits.slots()", "Limits.slots() + 1"
        ),
        Limits="class Limits { static int slots() {\nreturn 5; } }",
    )
    put(top / "data/ledger.db", "the only copy")
    (top / "data/scratch").mkdir()
    explain(top, root, "StoreTest#t", "--against", "HEAD", "--no-confirm")
    assert (top / "data/ledger.db").exists(), "neither version deletes it"
    answer = explain(top, root, "StoreTest#t", "--against", "HEAD", "--verbose")
    return (
        top / "data/ledger.db"
    ).exists(), f"data holds {os.listdir(top / 'data')}; {told(answer)}"


@check
def the_control_fails_at_the_same_assertion(top, root):
    """An ignored local.properties fails the first assertion. The edit can only fail the second."""
    shop = """class Shop { static String currency() throws IOException { Properties all = new Properties();
try (Reader in = new FileReader("local.properties")) { all.load(in); } catch (FileNotFoundException e) { }
return all.getProperty("currency", "EUR"); }
static int fee() {
return 3; } }"""
    java(
        root,
        Shop=shop,
        ShopTest='public class ShopTest { @Test public void t() throws Exception {\nassertTrue(Shop.currency().equals("EUR"));\nassertEquals(3, Shop.fee()); } }',
    )
    put(root / ".gitignore", "local.properties\n")
    commit(root)
    java(root, Shop=shop.replace("return 3", "return 4"))
    put(root / "local.properties", "currency=USD\n")
    answer = explain(top, root, "ShopTest#t", "--against", "HEAD")
    java(root, Shop=shop)
    undone = explain(top, root, "ShopTest#t")
    return (
        not is_cause(answer, "Shop.java"),
        f"failure at line {answer['output']['line']}; {told(answer)}; with that undone in the real tree it has {undone['verdict']}",
    )


@check
def a_flaky_test_gets_no_confirmed_cause(top, root):
    """Set.of has another order in each JVM. The edits change nothing."""
    tags = 'class Tags {{ static String all() {{\nint unused = {0};\nint spare = {0};\nreturn String.join(",", Set.of("a", "b")); }}\nstatic void other() {{\nint x = {0}; }} }}'
    java(
        root,
        Tags=tags.format(1),
        TagsTest='public class TagsTest { @Test public void t() {\nassertEquals("a,b", Tags.all()); } }',
    )
    commit(root)
    java(root, Tags=tags.format(2))
    for attempt in range(1, 25):
        answer = explain(top, root, "TagsTest#t", "--against", "HEAD")
        if is_cause(answer, "Tags.java"):
            return False, f"run {attempt}: {told(answer)}"
    return True, "24 runs"


@check
def against_works_in_a_shallow_clone(top, root):
    """On what CI checks out."""
    sum_project(top / "origin")
    commit(top / "origin")
    git(top / "origin", "checkout", "-q", "-b", "topic")
    break_sum(top / "origin")
    commit(top / "origin", "bad")
    git(top, "clone", "-q", "--depth", "1", "--branch", "topic", (top / "origin").as_uri(), root)
    git(root, "fetch", "-q", "--depth", "1", "origin", "main:refs/remotes/origin/main")
    answer = explain(top, root, "SumTest#t", "--against", "origin/main")
    return is_cause(answer, "Sum.java"), told(answer)


# Secrets


@check
def the_cache_shows_others_no_secret(top, root):
    java(
        root,
        Api='class Api { static int size() {\nString token = System.getenv("DEMO_API_TOKEN");\nreturn token.length() + 0; } }',
        ApiTest="public class ApiTest { @Test public void t() {\nassertEquals(18, Api.size()); } }",
    )
    commit(root)
    put(
        root / "src/main/java/demo/Api.java",
        (root / "src/main/java/demo/Api.java").read_text().replace("+ 0", "+ 1"),
    )
    old = os.umask(0o022)
    explain(
        top,
        root,
        "ApiTest#t",
        "--against",
        "HEAD",
        "--no-confirm",
        DEMO_API_TOKEN="made-up-0123456789",
    )
    os.umask(old)
    is_open = lambda path: all(
        it.stat().st_mode & stat.S_IROTH for it in [path, path.parent, path.parent.parent]
    )
    runs = [it for it in (top / "cache").rglob("run.jgt") if is_open(it)]
    leaks = [it for it in runs if "made-up-0123456789" in run(top, root, "steps", it).stdout]
    return (
        not leaks,
        f"{[f'{it.name} {it.stat().st_mode & 0o777:o}' for it in leaks]} in the cache holds the token",
    )


@check
def the_copy_of_a_private_project_is_private(top, root):
    sum_project(root)
    commit(root)
    break_sum(root)
    put(root / ".env", "PASSWORD=made-up\n")
    root.chmod(0o700)
    old, modes = os.umask(0o022), set()
    child = subprocess.Popen(
        [BINARY, "explain", "--test", "SumTest#t", "--against", "HEAD", "--classpath", junit()],
        cwd=root,
        env=environment(top),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.umask(old)
    while child.poll() is None:
        try:
            modes |= {
                it.parent.parent.stat().st_mode & 0o777 for it in (top / "tmp").glob("*/tree/.env")
            }
        except OSError:
            pass
        time.sleep(0.05)
    return (
        all(it & 0o077 == 0 for it in modes),
        f"a project of mode 700 is copied, with .env, into a temporary folder of mode {[f'{it:o}' for it in modes]}",
    )


# The debugger


class Debugger:
    def __init__(self, top, **launch):
        self.process = subprocess.Popen(
            [BINARY, "debug"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(top)
        )
        self.inbox, self.seq, self.kept = queue.Queue(), 0, []
        threading.Thread(target=self.read, daemon=True).start()
        self.call("initialize", adapterID="jglean", linesStartAt1=True, pathFormat="path")
        self.tell("launch", **launch)
        self.wait(lambda it: it.get("event") == "initialized")
        self.call("configurationDone")
        self.stop()

    def read(self):
        while line := self.process.stdout.readline():
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self.inbox.put(json.loads(self.process.stdout.read(length)))

    def wait(self, fits):
        while not (found := next(filter(fits, self.kept), None)):
            self.kept.append(self.inbox.get(timeout=200))
        self.kept.remove(found)
        return found.get("body") or {"result": f"error: {found.get('message')}"}

    def tell(self, command, **arguments):
        self.seq += 1
        body = json.dumps(
            {"seq": self.seq, "type": "request", "command": command, "arguments": arguments}
        ).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def call(self, command, **arguments):
        self.tell(command, **arguments)
        return self.wait(lambda it: it.get("request_seq") == self.seq)

    def stop(self):
        self.thread = self.wait(lambda it: it.get("event") == "stopped")["threadId"]
        self.frame = self.call("stackTrace", threadId=self.thread)["stackFrames"][0]

    def value(self, expression):
        return self.call(
            "evaluate", expression=expression, frameId=self.frame["id"], context="watch"
        ).get("result", "error")

    def close(self):
        self.process.stdin.close()
        self.process.wait(20)


def wrong_values(top, root, members, body, truths, *libraries):
    """Those of the expressions that read neither right nor unknown at the end of a test."""
    java(
        root,
        StateTest=f"public class StateTest {{ {members}\n@Test public void t() throws Exception {{\n{body}\nfail(); }} }}",
    )
    debugger = Debugger(top, test="demo.StateTest#t", root=str(root), classpath=junit(*libraries))
    seen = {it: debugger.value(it) for it in truths}
    debugger.close()
    if os.environ.get("SHOW"):
        print(*(f"  {it} = {seen[it]} (truth {truths[it]})" for it in seen), sep="\n")
    is_open = lambda text: text.startswith(("unknown", "error")) or "?" in text or "@" in text
    return [
        f"{it} reads {seen[it]}, is {truth}"
        for it, truth in truths.items()
        if seen[it] != truth and not is_open(seen[it])
    ]


@check
def debugger_shows_no_stale_collection_or_array(top, root):
    wrong = wrong_values(
        top,
        root,
        "",
        """List<Integer> all = Arrays.asList(1, 2, 3);
TreeSet<Integer> set = all.stream().collect(java.util.stream.Collectors.toCollection(() -> new TreeSet<>()));
List<Integer> list = all.stream().collect(() -> new ArrayList<Integer>(), List::add, List::addAll);
Map<String, Integer> map = new HashMap<>(); map.put("a", 1); map.entrySet().forEach(it -> it.setValue(5));
byte[] bytes = new byte[3]; Base64.getDecoder().decode("AQID".getBytes(), bytes);""",
        {"set": "[1, 2, 3]", "list": "[1, 2, 3]", "map": '{"a"=5}', "bytes": "[1, 2, 3]"},
    )
    return not wrong, "; ".join(wrong)


@check
def the_debugger_follows_a_value_through_a_list(top, root):
    java(
        root,
        PriceTest="""public class PriceTest { @Test public void t() {
List<Integer> prices = new ArrayList<>(); int base = 600;
prices.add(base * 2);
int first = prices.get(0);
assertEquals(5, first); } }""",
    )
    debugger = Debugger(top, test="demo.PriceTest#t", root=str(root), classpath=junit())
    debugger.call("evaluate", expression="why first", frameId=debugger.frame["id"], context="repl")
    debugger.stop()
    debugger.close()
    return debugger.frame["line"] == 3, f"it stops at line {debugger.frame['line']}"


# Maven's reports, with a script in Maven's place

REPORT = "target/surefire-reports/TEST-demo.SumTest.xml"


def mock_maven(root):
    """Like Surefire, it replaces the class's report with that of one test. Then it waits for a file."""
    sum_project(root)
    put(root / "pom.xml", "<project/>")
    put(
        root / REPORT,
        '<testsuite><testcase classname="demo.SumTest" name="t"><failure/></testcase><testcase name="more"/></testsuite>',
    )
    put(
        root / "mvnw",
        f'#!/bin/sh\necho "<testsuite>of jglean</testsuite>" > {REPORT}\ntouch "$MARK.on"\n'
        'n=0; while [ ! -e "$MARK.off" ] && [ -e "$MARK.on" ] && [ $n -lt 600 ]; do sleep 0.1; n=$((n+1)); done\n',
    )
    (root / "mvnw").chmod(0o755)
    return (root / REPORT).read_text()


def in_build(top, root, mark):
    child = subprocess.Popen(
        [BINARY, "explain", "--test", "SumTest#t"],
        cwd=root,
        env=environment(top, MARK=str(top / mark)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while child.poll() is None and not (top / f"{mark}.on").exists():
        time.sleep(0.05)
    return child


def finish(top, child, mark):
    (top / f"{mark}.off").touch()
    child.wait(60)


@check
def two_runs_at_once_keep_the_reports(top, root):
    before = mock_maven(root)
    first, second = in_build(top, root, "a"), None
    waiter = threading.Timer(
        20, (top / "a.off").touch
    )  # The second may rightly wait for the first.
    waiter.start()
    second = in_build(top, root, "b")
    waiter.cancel()
    finish(top, first, "a")
    finish(top, second, "b")
    return (
        root / REPORT
    ).read_text() == before, f"the report is now {(root / REPORT).read_text().strip()[:50]}"


@check
def a_report_of_the_users_own_build_is_not_deleted(top, root):
    mock_maven(root)
    child, own = in_build(top, root, "a"), root / "target/surefire-reports/TEST-demo.OtherTest.xml"
    put(own, "<testsuite/>")
    finish(top, child, "a")
    return own.exists(), "a report that another build wrote meanwhile, for another class, is gone"


@check
def one_cut_off_report_hides_no_other(top, root):
    mock_maven(root)
    put(root / "target/surefire-reports/TEST-demo.Old.xml", "")
    os.utime(root / "target/surefire-reports/TEST-demo.Old.xml", (0, 0))
    (top / "a.off").touch()
    said = run(top, root, "explain", MARK=str(top / "a"))
    return (top / "a.on").exists(), said.stderr.strip()[-90:]


# The cache, and size


@check
def a_damaged_jar_in_the_cache_is_made_again(top, root):
    sum_project(root)
    explain(top, root, "SumTest#t")
    jars = list((top / "cache/jglean").glob("*Agent*.jar"))
    for made in jars:
        made.write_bytes(b"")
    answer = explain(top, root, "SumTest#t")
    return bool(jars) and answer.get("verdict") == "passed", told(answer)


@check
def a_cache_that_takes_nothing_costs_no_cause(top, root):
    sum_project(root)
    commit(root)
    break_sum(root)
    environment(top)
    (top / "cache/jglean/revisions").touch()  # As a read-only or full disk does, but for root too.
    answer = explain(top, root, "SumTest#t", "--against", "HEAD")
    return is_cause(answer, "Sum.java"), told(answer)


@check
def trials_do_not_copy_what_git_ignores(top, root):
    """With the packages at the top of the project, the project itself is on the class path."""
    put(
        root / "demo/Sum.java",
        "package demo; class Sum { static int of(int a, int b) {\nreturn a + b; } }",
    )
    put(
        root / "demo/SumTest.java",
        "package demo; public class SumTest { @org.junit.Test public void t() {\norg.junit.Assert.assertEquals(5, Sum.of(2, 3)); } }",
    )
    put(root / ".gitignore", "data/\n")
    commit(root)
    put(root / "demo/Sum.java", (root / "demo/Sum.java").read_text().replace("a + b", "a * b"))
    put(root / "data/big.bin", "")
    os.truncate(root / "data/big.bin", 600 << 20)
    child = subprocess.Popen(
        [BINARY, "explain", "--test", "SumTest#t", "--against", "HEAD", "--classpath", junit()],
        cwd=root,
        env=environment(top),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = os.wait4(child.pid, 0)[2].ru_maxrss // 1024
    return peak < 400, f"an ignored file of 600 MB makes the peak {peak} MB"


def main():
    global BINARY, SHARED
    BINARY, results = str(Path(sys.argv[1]).resolve()), []
    with tempfile.TemporaryDirectory(prefix="faults-") as scratch:
        SHARED = Path(os.environ.get("FAULTS_JARS") or scratch)
        for function in CHECKS:
            if sys.argv[2:] and not any(word in function.__name__ for word in sys.argv[2:]):
                continue
            top = Path(scratch).resolve() / function.__name__
            top.mkdir()
            try:
                holds, seen = function(top, top / "project")
            except Exception as error:  # noqa: BLE001 - the other checks must still run
                holds, seen = False, f"the check itself broke: {error!r}"
            print(
                f"ok   {function.__name__}"
                if holds and not os.environ.get("SHOW")
                else f"{'ok  ' if holds else 'FAIL'} {function.__name__}: {seen}",
                flush=True,
            )
            results.append(holds)
    print(f"{sum(results)} of {len(results)} hold")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
