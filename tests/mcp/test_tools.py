"""Drives each tool of the built `jglean mcp` with the official Python client.

The client holds every answer to its tool's schema. JGLEAN names the binary, and JUNIT_CLASSPATH
holds JUnit 4 and Hamcrest.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client

Json = dict[str, Any]
EXAMPLE = Path(__file__).parents[1] / "example"
GATE = "src/main/java/demo/Gate.java"
VAN = "demo.GateTest#aVanMayPass"
TICKET = "demo.GateTest#aTicketOpensTheGate"
MAX_ANSWER_BYTES = 10_000
PATIENCE_SECONDS = 120


class Agent:
    """A client that keeps what it has heard."""

    def __init__(self, session: ClientSession) -> None:
        self.session = session
        self.text = ""
        self.stages: list[str] = []

    async def call(self, tool: str, arguments: Json) -> types.CallToolResult:
        async def hear(progress: float, total: float | None, message: str | None) -> None:
            self.stages.append(message or "")

        result = await self.session.call_tool(tool, arguments, progress_callback=hear)
        [content] = result.content
        assert isinstance(content, types.TextContent) and content.text
        self.text = content.text
        return result

    async def ask(self, tool: str, **arguments: object) -> Json:
        result = await self.call(tool, arguments)
        assert not result.isError and result.structuredContent, self.text
        size = len(self.text) + len(json.dumps(result.structuredContent, separators=(",", ":")))
        assert size <= MAX_ANSWER_BYTES, size
        assert result.structuredContent["next"] or tool == "more"
        return result.structuredContent

    async def follow(self, answer: Json, tool: str) -> Json:
        """Makes the first call of a tool that an answer suggests."""
        call = next(call for call in answer["next"] if call["tool"] == tool)
        return await self.ask(tool, **call["arguments"])

    async def refusal(self, tool: str, **arguments: object) -> str:
        assert (await self.call(tool, arguments)).isError, self.text
        return self.text


async def until(holds: Callable[[], bool]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not holds():
            await asyncio.sleep(0.05)


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and bool(process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


class InExample(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = self.top / "project"
        shutil.copytree(EXAMPLE, self.root, ignore=shutil.ignore_patterns("target"))
        (self.top / "tmp").mkdir()

    @asynccontextmanager
    async def agent(self, through_maven: bool = False) -> AsyncIterator[Agent]:
        """Also checks that the server leaves no process and no temporary file."""
        flags = [] if through_maven else ["--classpath", os.environ["JUNIT_CLASSPATH"]]
        server = StdioServerParameters(
            command=os.environ["JGLEAN"],
            args=["mcp", "--timeout", "3600", *flags],
            cwd=self.root,
            env=os.environ | {"TMPDIR": str(self.top / "tmp")},
        )
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield Agent(session)
            started = psutil.Process().children(recursive=True)
        await until(lambda: not any(map(is_running, started)))
        self.assertEqual(list((self.top / "tmp").glob("jglean*/*")), [])

    def edit(self, old: str, new: str) -> None:
        source = (self.root / GATE).read_text()
        self.assertIn(old, source)
        (self.root / GATE).write_text(source.replace(old, new))

    def add_test(self, members: str) -> None:
        source = f"package demo;\nimport org.junit.*;\npublic class OtherTest {{\n{members}\n}}\n"
        (self.root / "src/test/java/demo/OtherTest.java").write_text(source)

    def commit(self) -> None:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
            subprocess.run(["git", *command], cwd=self.root, check=True, capture_output=True)


class Causes(InExample):
    async def test_an_edit_is_traced_and_mended_without_git(self) -> None:
        async with self.agent(through_maven=True) as agent:
            self.assertCountEqual((await agent.ask("run_tests"))["ran"], [TICKET, VAN])
            self.assertIn("Building", agent.stages)
            self.edit("* 1000", "* 100")
            agent.stages.clear()
            verdicts = await agent.ask("run_tests")
            self.assertEqual(verdicts["changed"], [GATE])
            self.assertEqual((verdicts["ran"], verdicts["failing"]), ([VAN], [VAN]))
            self.assertNotIn("Building", agent.stages)

            explanation = await agent.follow(verdicts, "explain")
            self.assertFalse([it for it in agent.stages if "Maven" in it or "Build" in it])
            cause = explanation["cause"]
            self.assertEqual((cause["path"], cause["line"], cause["confirmed"]), (GATE, 24, True))
            self.assertIn("TONNES * 1000", cause["fixed"]["code"])
            self.assertIn("kilograms = 3500", explanation["story"][0]["message"])
            why = await agent.follow(explanation, "why")
            self.assertEqual((why["name"], why["value"]), ("kilograms", "3500"))
            [thread] = (await agent.follow(why, "steps"))["threads"]
            self.assertIn("3500", json.dumps(thread["steps"]))

            self.edit("* 100", "* ")
            broken = await agent.ask("run_tests")
            self.assertEqual([(it["path"], it["line"]) for it in broken["errors"]], [(GATE, 24)])
            self.assertEqual(broken["tally"]["passed"], 0)
            old = await agent.ask("why", test="GateTest", at="Gate.java:24", name="kilograms")
            self.assertIn("older than your edits of Gate.java", old["notes"][0])

            self.edit("TONNES * ", "TONNES * 1000")
            mended = await agent.follow(explanation, "run_tests")
            self.assertEqual((mended["ran"], mended["failing"]), ([VAN], []))
            self.assertEqual((await agent.ask("run_tests", tests=[VAN]))["ran"], [VAN])

    async def test_git_gives_the_good_version_of_a_test_that_has_not_passed_here(self) -> None:
        self.commit()
        self.edit("* 1000", "* 100")
        async with self.agent() as agent:
            cold = await agent.ask("explain", test=VAN)
            await agent.ask("run_tests", tests=[VAN])
            warm = await agent.ask("explain", test="GateTest", against="HEAD")
        for answer in (cold, warm):
            self.assertEqual((answer["good"], answer["cause"]["confirmed"]), ("HEAD", True))


class OtherTools(InExample):
    async def test_tools_say_what_they_do(self) -> None:
        async with self.agent() as agent:
            tools = (await agent.session.list_tools()).tools
        hints = {it.name: it.annotations for it in tools if it.annotations and it.outputSchema}
        reading = {name for name, it in hints.items() if it.readOnlyHint}
        writing = {name for name, it in hints.items() if it.destructiveHint}
        self.assertEqual((reading, writing), ({"why", "steps", "more"}, {"diff", "generate"}))
        self.assertEqual(hints.keys() - reading - writing, {"run_tests", "explain"})

    async def test_pages_leave_nothing_out(self) -> None:
        names = [f"test{number}" for number in range(60)]
        self.add_test(
            "@Test public void sums() { int sum = 0;\nfor (int i = 0; i < 45; i++)\nsum += i;\n"
            "Assert.assertEquals(1, sum); }\n"
            + "\n".join(f"@Test public void {name}() {{}}" for name in names)
        )
        async with self.agent() as agent:
            verdicts = await agent.ask("run_tests", tests=["OtherTest"])
            [rest] = verdicts["omitted"]
            ran = verdicts["ran"] + (await agent.ask("more", cursor=rest["cursor"]))["items"]
            self.assertCountEqual(ran, [f"demo.OtherTest#{name}" for name in [*names, "sums"]])

            explanation = await agent.ask("explain", test="OtherTest")
            self.assertEqual(explanation["test"], "demo.OtherTest#sums")
            self.assertEqual(explanation["output"]["value"], "990")

            async def values_of_i(**filters: int) -> list[int]:
                test = "OtherTest#sums"
                page = await agent.ask("steps", test=test, at="OtherTest.java:6", **filters)
                values = []
                while True:
                    reads = [it for step in page["threads"][0]["steps"] for it in step["reads"]]
                    values += [int(it["value"]) for it in reads if it["name"] == "i"]
                    if page["next"][0]["tool"] != "steps":
                        return values
                    page = await agent.follow(page, "steps")

            self.assertEqual(await values_of_i(), list(range(45)))
            self.assertCountEqual(await values_of_i(last=30), range(15, 45))

    async def test_diff_and_generate(self) -> None:
        self.commit()
        self.edit("kilograms >", "kilograms >=")
        async with self.agent() as agent:
            answer = await agent.ask("diff", output="differences")
            [found] = answer["differences"]
            self.assertEqual((found["call"], found["after"]), ("Gate.weigh(12000L)", '"too heavy"'))
            self.assertEqual((found["cause"]["path"], found["cause"]["line"]), (GATE, 24))
            self.assertEqual(answer["written"], ["differences/demo/GateDiffTest.java"])
            shutil.rmtree(self.root / "differences")

            [written] = (await agent.ask("generate", **{"class": "demo.Gate"}))["classes"]
            file = self.root / written["path"]
            self.assertEqual(written["path"], "src/test/java/demo/GateGeneratedTest.java")
            self.assertIn("open sesame", file.read_text())

    async def test_wrong_arguments_are_named_and_nothing_leaves_the_project(self) -> None:
        self.commit()
        outside = shutil.copy(self.root / "src/test/java/demo/GateTest.java", self.top)
        (self.root / "link").symlink_to(self.top)
        gate = {"class": ["demo.Gate"]}
        wrong: list[tuple[str, Json, str]] = [
            ("explain", {}, "missing field `test`"),
            ("explain", {"test": 5}, "`test`: invalid type"),
            ("explain", {"test": "NoTest#any"}, "no such test"),
            ("explain", {"test": VAN, "against": "--output=../x"}, "--output=../x"),
            ("explain", {"test": f"{outside}:10"}, "leads out of the project"),
            ("run_tests", {"tests": ["link/GateTest.java:10"]}, "leads out of the project"),
            ("run_tests", {"root": ".."}, "unknown field `root`"),
            ("why", {"test": VAN, "at": "Gate", "name": "a"}, "`at`: expected FILE:LINE"),
            ("steps", {"test": VAN}, "first call explain"),
            ("more", {"cursor": "7"}, "`cursor`"),
            ("diff", {"output": "../out"}, "leads out of the project"),
            ("generate", gate | {"output": "link/out"}, "leads out of the project"),
            ("generate", {"class": []}, "`class`"),
        ]
        async with self.agent() as agent:
            for tool, arguments, words in wrong:
                self.assertIn(words, await agent.refusal(tool, **arguments))
            with self.assertRaisesRegex(McpError, "there is no tool `nothing`"):
                await agent.call("nothing", {})
        self.assertCountEqual(os.listdir(self.top), ["GateTest.java", "project", "tmp"])

    async def test_a_cancelled_call_ends_its_jvm_and_the_next_one_works(self) -> None:
        self.add_test(
            "@Test public void waits() throws Exception {\n"
            'java.nio.file.Files.write(java.nio.file.Paths.get("' + str(self.top / "pid") + '"),\n'
            "java.lang.management.ManagementFactory.getRuntimeMXBean().getName().getBytes());\n"
            "Thread.sleep(Long.MAX_VALUE); }"
        )
        mark = self.top / "pid"
        async with self.agent() as agent:
            # The client has no call that cancels, and does not tell a request's id.
            cancel = types.CancelledNotificationParams(requestId=agent.session._request_id)
            call = asyncio.create_task(agent.call("explain", {"test": "OtherTest#waits"}))
            await until(lambda: mark.exists() and "@" in mark.read_text())
            jvm = psutil.Process(int(mark.read_text().split("@")[0]))
            notice = types.CancelledNotification(params=cancel)
            await agent.session.send_notification(types.ClientNotification(notice))
            call.cancel()
            await until(lambda: not is_running(jvm))
            self.assertEqual((await agent.ask("run_tests", tests=[VAN]))["ran"], [VAN])
