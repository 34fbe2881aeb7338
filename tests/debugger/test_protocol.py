"""Walks the built adapter, which JGLEAN names. JUNIT_CLASSPATH holds JUnit 4 and Hamcrest."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from client import Session

SAMPLE = Path(__file__).resolve().parents[1] / "cases/traces/arithmetic-locals"
ROOT = SAMPLE / "buggy"
FENCE = {"path": str(ROOT / "src/main/java/demo/Fence.java")}


class Protocol(unittest.TestCase):
    def setUp(self) -> None:
        self.session = Session(Path(os.environ["JGLEAN"]))
        self.addCleanup(self.session.close)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def record(self, test: str = "FenceTest#measuresPerimeter", root: Path = ROOT, **keys: object) -> str:
        return str(self.session.launch(test=test, root=str(root), classpath=os.environ["JUNIT_CLASSPATH"], **keys)["reason"])

    def record_statements(self, body: str) -> None:
        source = f"public class OwnTest {{ @org.junit.Test public void test() throws Exception {{\n{body}\n}} }}"
        (self.folder / "OwnTest.java").write_text(source)
        self.record("OwnTest#test", self.folder)

    def place(self) -> str:
        top = self.session.frames()[0]
        return f"{top['name']}:{top['line']}"

    def after(self, command: str, **arguments: object) -> str:
        self.session.move(command, **arguments)
        return self.place()

    def values(self) -> dict[str, str]:
        return {name: it["value"] for name, it in self.session.locals(self.session.frames()[0]).items()}

    def test_a_failure_that_needs_an_earlier_test_opens_with_that_test(self) -> None:
        (self.folder / "OwnTest.java").write_text(
            "public class OwnTest { static int runs;\n"
            "@org.junit.Test public void pollutes() { runs = 7; }\n"
            "@org.junit.Test public void counts() { org.junit.Assert.assertEquals(0, runs); } }"
        )
        report = self.folder / "target/surefire-reports/TEST-OwnTest.xml"
        report.parent.mkdir(parents=True)
        report.write_text("<testsuite><testcase name='pollutes'/><testcase name='counts'><failure/></testcase></testsuite>")
        explain = [os.environ["JGLEAN"], "explain", "--classpath", os.environ["JUNIT_CLASSPATH"]]
        subprocess.run(explain, cwd=self.folder, capture_output=True, check=True)
        self.assertEqual(self.record("OwnTest#counts", self.folder), "exception")
        self.session.ask("setBreakpoints", source={"path": str(self.folder / "OwnTest.java")}, breakpoints=[{"line": 2}])
        self.assertEqual(self.after("reverseContinue"), "OwnTest.pollutes:2")

    def test_opens_at_the_failure_and_steps_both_ways(self) -> None:
        self.assertEqual(self.record(), "exception")
        self.assertIn("expected 22 but was 56", self.session.ask("exceptionInfo", threadId=1)["description"])
        self.assertEqual((self.place(), self.values()["metres"]), ("FenceTest.measuresPerimeter:16", "56"))
        self.assertEqual(self.after("stepBack"), "FenceTest.measuresPerimeter:15")
        self.assertNotIn("metres", self.values())
        self.assertEqual([self.after(it) for it in ("stepIn", "next")], ["Fence.length:5", "Fence.length:6"])
        self.assertEqual(self.session.ask("evaluate", expression="half + 1", context="watch")["result"], "29")
        self.assertEqual(self.after("restartFrame", frameId=self.session.frames()[0]["id"]), "Fence.length:5")
        self.assertEqual(self.after("stepOut"), "FenceTest.measuresPerimeter:16")

    def test_breakpoints_hold_in_both_directions_even_if_set_before_the_launch(self) -> None:
        asked = [{"line": 6, "condition": "half == 28"}, {"line": 1}, {"line": 5, "condition": "half ="}]
        early = self.session.ask("setBreakpoints", source=FENCE, breakpoints=asked)["breakpoints"]
        self.assertIn("cannot be changed", early[2]["message"])
        self.assertEqual(self.record(stopOnEntry=True), "entry")
        changed = [it["body"]["breakpoint"]["verified"] for it in self.session.events if it["event"] == "breakpoint"]
        self.assertEqual(changed, [True, False])
        self.session.ask("setExceptionBreakpoints", filters=["uncaught"])
        self.assertEqual(self.session.move("continue")["hitBreakpointIds"], [early[0]["id"]])
        self.assertEqual(self.session.move("continue")["reason"], "exception")
        self.assertEqual(self.after("reverseContinue"), "Fence.length:6")
        self.assertIn("start of the recording", self.session.move("reverseContinue")["description"])

    def test_a_value_leads_to_its_origin_by_console_and_by_data_breakpoint(self) -> None:
        self.record()
        self.assertEqual(self.after("evaluate", expression="why metres", context="repl"), "Fence.length:6")
        self.assertEqual(self.after("evaluate", expression="why width", context="repl"), "FenceTest.measuresPerimeter:10")
        self.session.move("continue")
        scope = self.session.ask("scopes", frameId=self.session.frames()[0]["id"])["scopes"][0]
        offer = self.session.ask("dataBreakpointInfo", variablesReference=scope["variablesReference"], name="metres")
        self.session.ask("setDataBreakpoints", breakpoints=[{"dataId": offer["dataId"]}])
        self.assertEqual(self.session.move("reverseContinue")["reason"], "data breakpoint")
        self.assertEqual(self.place(), "Fence.length:6")

    def test_large_values_come_in_pages_and_threads_have_their_own_stacks(self) -> None:
        self.record_statements("""java.util.List<Integer> all = new java.util.ArrayList<>();
            for (int i = 0; i < 3000; i++) all.add(i * 2);
            Thread other = new Thread(() -> {
                int inside = 1;
            }, "other"); other.start(); other.join();
            org.junit.Assert.fail();""")
        everything = self.session.locals(self.session.frames()[0])["all"]
        page = self.session.children(everything, filter="indexed", start=2998, count=100)
        self.assertEqual((everything["indexedVariables"], list(page)), (3000, ["[2998]", "[2999]"]))
        self.assertEqual(self.session.ask("evaluate", expression=page["[2999]"]["evaluateName"])["result"], "5998")
        self.session.ask("setBreakpoints", source={"path": str(self.folder / "OwnTest.java")}, breakpoints=[{"line": 5}])
        self.assertEqual(self.after("reverseContinue"), "OwnTest.lambda$test$0:5")
        self.assertEqual([it["name"] for it in self.session.ask("threads")["threads"]], ["main", "other"])

    def test_a_microbat_trace_gives_what_it_holds(self) -> None:
        self.session.launch(trace=str(SAMPLE / "traces/buggy.exec"), root=str(ROOT))
        self.assertEqual((self.place(), self.values()["metres"]), ("FenceTest.measuresPerimeter:16", "56"))
        self.assertEqual(self.after("evaluate", expression="why metres", context="repl"), "Fence.length:6")

    def test_mistakes_get_clear_errors_and_the_session_goes_on(self) -> None:
        refusal, damaged = self.session.refusal, self.folder / "cut.exec"
        damaged.write_bytes((SAMPLE / "traces/buggy.exec").read_bytes()[:300])
        self.session.write(b"{nonsense")
        self.assertIn("nothing has been launched", refusal("next", threadId=1))
        self.assertIn("give `test`", refusal("launch"))
        self.assertIn("cut.exec: at byte", refusal("launch", trace=str(damaged)))
        self.session.launch(trace=str(SAMPLE / "traces/buggy.exec"), root=str(ROOT))
        self.assertIn("no request `fly`", refusal("fly"))
        self.assertIn("wrong arguments", refusal("stackTrace", threadId="one"))
        self.assertIn("no thread 9", refusal("stackTrace", threadId=9))
        self.assertIn("no frame 999", refusal("scopes", frameId=999))
        self.assertIn("no variable 999", refusal("variables", variablesReference=999))
        self.assertIn("no nothing here", refusal("evaluate", expression="nothing"))
        self.assertIn("too long", refusal("evaluate", expression="(" * 100_000))
        self.assertEqual(self.after("stepBack"), "FenceTest.measuresPerimeter:15")
