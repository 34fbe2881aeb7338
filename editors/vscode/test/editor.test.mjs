// Needs jglean.vsix (npm run package), chromium on PATH, and code-server on PATH or in CODE_SERVER.
// JUNIT_CLASSPATH holds JUnit 4 and Hamcrest, for the test that records.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import { eventually, Workbench, write } from "./workbench.mjs";

describe("in a trusted folder", () => {
  const code = new Workbench("arithmetic-locals");
  const exported = join(code.project, "randoop-literals.txt");
  const settings = join(code.project, ".vscode", "settings.json");
  before(async () => {
    assert.ok(process.env.JUNIT_CLASSPATH, "set JUNIT_CLASSPATH");
    write(settings, JSON.stringify({ "jglean.classpath": process.env.JUNIT_CLASSPATH }));
    await code.start({ trusted: true });
  });
  afterEach((test) => code.screenshot(test.name));
  after(() => code.stop());

  it("exports unsaved edits from the palette", async () => {
    await code.open("Fence.java", 6, 24);
    await code.find(".codelens-decoration", /Export\s\d+\sliterals/).waitFor();
    await code.page.keyboard.insertText("345");
    await code.command("jglean: Export Literals for the Workspace");
    await code.find(".tab", "randoop-literals.txt").waitFor();
    assert.match(readFileSync(exported, "utf8"), /^int:2345$/m);
    assert.doesNotMatch(
      readFileSync(join(code.project, "src/main/java/demo/Fence.java"), "utf8"),
      /2345/,
    );
  });

  it("exports a class from the palette", async () => {
    rmSync(exported);
    await code.command("jglean: Export Literals for This Class");
    await eventually(() => assert.match(readFileSync(exported, "utf8"), /^demo\.Fence$/m));
  });

  it("asks before it exports over an unsaved edit, and then shows the export", async () => {
    await code.open("randoop-literals.txt");
    await code.page.keyboard.insertText("# mine\n");
    const [edit, unsaved] = [
      code.find(".view-line", /#\smine/),
      code.find(".tab.dirty", "randoop"),
    ];
    await unsaved.waitFor();
    await code.command("jglean: Export Literals for the Workspace");
    const question = code.find(".monaco-dialog-box", "changed by hand");
    await question.getByRole("button", { name: "Overwrite" }).click();
    await edit.waitFor({ state: "hidden" });
    await unsaved.waitFor({ state: "hidden" });
    await code.command("View: Focus First Editor Group");
  });

  it("exports from the code action", async () => {
    rmSync(exported);
    await code.open("Fence.java", 6, 27);
    await code.page.keyboard.insertText("6");
    await code.command("Source Action...");
    // The menu ignores the mouse until it has moved.
    await code
      .find(".action-widget .monaco-list-row.focused", "Export literals of demo.Fence")
      .waitFor();
    await code.page.keyboard.press("Enter");
    await eventually(() => assert.match(readFileSync(exported, "utf8"), /^int:23456$/m));
  });

  it("shows a hover on a literal", async () => {
    // The export that is still opening may close the hover.
    await eventually(async () => {
      await code.command("Show or Focus Hover");
      await code.find(".monaco-hover", /long\s-23456L/).waitFor({ timeout: 5000 });
    });
  });

  it("lists live literals, and a click goes to the source", async () => {
    await code.open("FenceTest.java");
    await code.command("jglean: Focus on Literals View");
    await code.row("Fence").locator(".monaco-tl-twistie").click();
    await code.row("written").click();
    await code.row("23456").click();
    await code.find(".statusbar-item", "Ln 6, Col 1").waitFor();
    await code.command("File: Revert File");
    await code.row("23456").waitFor({ state: "hidden" });
  });

  it("explains a test from two traces", async () => {
    await code.command("View: Close All Editors");
    await code.open("FenceTest.java");
    await code.command("jglean: Explain a Test from Its Traces...");
    await code.browse("The trace of the test", join(code.sample, "traces", "buggy.exec"));
    await code.pick("Another file...");
    await code.browse("The trace of the good", join(code.sample, "traces", "fixed.exec"));
    await code.browse("The sources of the good", join(code.sample, "fixed") + "/");
    for (const text of ["width = 7", "depth = 4", "expected 22", "cause, Fence.java:5"]) {
      await code.row(text).waitFor();
    }
    await code.report().getByText("measuresPerimeter").first().waitFor();
    await code.page.locator(".squiggly-error").first().waitFor();
    await code.find(".view-line", /metres\s=\s56/).waitFor();
  });

  it("opens a place of the report beside it, on the line where that is now", async () => {
    await code.open("Fence.java");
    await code.page.keyboard.insertText("\n\n");
    await code.open("FenceTest.java");
    await code.report().locator(".box.cause a").click();
    await code.find(".statusbar-item", "Ln 7, Col 1").waitFor();
    await code.row("width = 7").click();
    await code.find(".statusbar-item", "Ln 10, Col 21").waitFor();
    await code.row("cause, Fence.java:5").click();
    await code.find(".statusbar-item", "Ln 7, Col 9").waitFor();
    assert.ok(await code.report().isVisible());
    await code.command("File: Revert File");
    await code.open("FenceTest.java");
  });

  it("fits the report into a narrow pane, in each kind of theme", async () => {
    const page = code.report();
    await code.page.setViewportSize({ width: 1100, height: 860 });
    for (const [theme, scheme] of [
      ["Light High Contrast", "light"],
      ["Dark Modern", "dark"],
    ]) {
      await code.theme(theme);
      await eventually(async () =>
        assert.equal(
          await page.evaluate((it) => globalThis.getComputedStyle(it).colorScheme),
          scheme,
        ),
      );
      await page.locator(scheme === "light" ? "header" : ".flow").scrollIntoViewIfNeeded();
      await code.screenshot(`narrow ${scheme}`);
    }
    assert.ok(
      await page.evaluate((it) => it.clientWidth < 450 && it.scrollWidth <= it.clientWidth),
    );
    const fits = (it) => it.scrollWidth <= it.clientWidth;
    assert.ok(await page.locator(".scroll").first().evaluate(fits));
    await code.page.setViewportSize({ width: 1720, height: 860 });
  });

  it("shows the story, the suspects and a diff", async () => {
    await code.row("Story").click();
    await code.row("half = 28").waitFor();
    await code.row("Suspects").waitFor();
    await code.row("Compare expected and actual").click();
    await code.find(".monaco-diff-editor .modified .view-line", "56").waitFor();
    await code.screenshot("diff");
    await code.open("FenceTest.java");
  });

  it("clears the marks and closes the report on unloading", async () => {
    await code.command("jglean: Unload a Trace");
    await code.pick("buggy.exec");
    await code.row("buggy.exec").waitFor({ state: "hidden" });
    await code.page.locator(".squiggly-error").first().waitFor({ state: "hidden" });
    await code.find(".tab", "FenceTest#").waitFor({ state: "hidden" });
  });

  it("replays a test from its lens, steps back, and goes to where a value came from", async () => {
    const variable = (text) => code.find(".debug-variables .monaco-list-row", text);
    await code.find(".codelens-decoration a", /Replay\sthis\stest/).click();
    await code.find(".debug-call-stack .monaco-list-row", /measuresPerimeter.*16:1/).waitFor();
    await variable(/metres\s*=\s*56/).waitFor();
    await code.screenshot("replay at the failure");
    await variable(/metres/).click({ button: "right" });
    await code.menuItem("Where Did This Value Come From?");
    await variable(/half\s*=\s*28/).waitFor();
    await code.page.locator(".debug-toolbar .codicon-debug-step-back").click();
    await code.find(".debug-call-stack .monaco-list-row", /Fence\.length.*5:1/).waitFor();
    await variable(/half/).waitFor({ state: "hidden" });
    await variable(/width\s*=\s*7/).waitFor();
    await code.screenshot("replay one step back");
    await code.command("Debug: Stop");
    await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
    await code.command("jglean: Focus on Traces View");
  });

  it("records and explains a test from its lens", async () => {
    await code.open("FenceTest.java");
    await code.find(".codelens-decoration a", /Explain\sthis\stest/).dblclick();
    await code.row("recorded").waitFor();
    await code.row("width = 7").waitFor();
    await code.report().getByText("measuresPerimeter").first().waitFor();
  });

  it("runs a test until it fails, and names the draw", async () => {
    const source =
      "public class Dice { @org.junit.Test public void rolls() { org.junit.Assert.assertTrue(Math.random() < 0.5); } }";
    write(join(code.project, "src/test/java/Dice.java"), source);
    await code.open("Dice.java", 1, 50);
    await code.command("jglean: Run This Test Until It Fails");
    await code.report().getByText("it depends on a random value").first().waitFor();
  });

  it("cancels a recording", async () => {
    const source =
      "public class Slow { @org.junit.Test public void waits() throws Exception { Thread.sleep(999999); } }";
    write(join(code.project, "src/test/java/Slow.java"), source);
    await code.open("Slow.java", 1, 50);
    await code.command("jglean: Explain This Test");
    const progress = code.find(".notification-list-item", "Running the test");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
    await code.find(".statusbar-item", "jglean: cancelled").waitFor();
    assert.equal(await code.row("Slow#waits").count(), 0);
  });

  it("says so when a restart ends a recording", async () => {
    await code.command("jglean: Explain This Test");
    await code.find(".notification-list-item", "Running the test").waitFor();
    await code.command("jglean: Restart the Server");
    await code.find(".notification-list-item", "The server stopped, and so did this run").waitFor();
  });

  it("asks for the good sources of a trace that was loaded with the buggy ones", async () => {
    for (const name of ["buggy", "fixed"]) {
      await code.command("jglean: Load a Trace...");
      await code.browse("Load a trace", join(code.sample, "traces", `${name}.exec`));
      await code.row(`${name}.exec`).waitFor();
    }
    await code.command("jglean: Explain a Test from Its Traces...");
    await code.pick("buggy.exec");
    await code.find(".quick-input-title", "The trace of the good").waitFor();
    await code.pick("fixed.exec");
    await code.browse("The sources of the good", join(code.sample, "fixed") + "/");
    await code.report().getByText("width + depth").first().waitFor();
  });

  it("generates tests from a class's lens", async () => {
    await code.command("View: Close All Editors");
    await code.open("Fence.java");
    await code.find(".codelens-decoration a", /Generate\stests/).click();
    await code.find(".tab", "FenceGeneratedTest.java").waitFor();
    await code.find(".notification-list-item", "pin today's behaviour").waitFor();
    await code.open("FenceTest.java");
  });

  it("offers its tools to coding agents, with the folder's settings", async () => {
    await code.open("FenceTest.java");
    write(settings, JSON.stringify({ "chat.disableAIFeatures": false, "jglean.maxSteps": 54321 }));
    await code.commandWithChoices("MCP: List Servers", "jglean", "Start Server");
    await code.commandWithChoices("MCP: List Servers", "jglean", "Show Output");
    await code.find(".view-line", /Discovered\s7\stools/).waitFor();
    const commands = execFileSync("ps", ["-eww", "-o", "args"], { encoding: "utf8" });
    assert.ok(commands.includes(`mcp --root=${code.project} --max-steps=54321`));
  });

  it("says what to do about a missing binary, and recovers", async () => {
    write(settings, JSON.stringify({ "jglean.server.path": "no-such-jglean" }));
    await code.find(".notification-list-item", "Correct jglean.server.path").waitFor();
    await code.find(".codelens-decoration a", /Explain/).waitFor({ state: "hidden" });
    write(settings, "{}");
    await code.find(".codelens-decoration a", /Explain/).waitFor();
  });
});

describe("in an untrusted folder", () => {
  const code = new Workbench("arithmetic-locals");
  const script = join(code.project, "server.sh");
  before(async () => {
    write(script, '#!/bin/sh\ntouch "$0.ran"\n');
    chmodSync(script, 0o755);
    write(
      join(code.project, ".vscode", "settings.json"),
      JSON.stringify({ "jglean.server.path": script, "jglean.policy": "written" }),
    );
    await code.start({ trusted: false });
  });
  afterEach((test) => code.screenshot(test.name));
  after(() => code.stop());

  it("uses the bundled server and offers to run nothing", async () => {
    await code.open("FenceTest.java");
    // Under the folder's policy a test class has a count, which comes with any other lens.
    // The lenses are read in one go, since the editor removes them while it refreshes them.
    const lenses = await eventually(async () => {
      const shown = await code.page.locator(".codelens-decoration a").allTextContents();
      assert.match(shown.join(), /Export\s5\sliterals/);
      return shown;
    });
    assert.equal(lenses.length, 1);
    assert.ok(!existsSync(`${script}.ran`));
  });
});
