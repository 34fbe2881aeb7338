// Needs jglean.vsix (npm run package), chromium on PATH, and code-server on PATH or in CODE_SERVER.
// JUNIT_CLASSPATH holds JUnit 4 and Hamcrest, for the test that records.

import assert from "node:assert/strict";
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
    await code.command("Show or Focus Hover");
    await code.find(".monaco-hover", /long\s-23456L/).waitFor();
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
    await code.browse("The trace of the fixed", join(code.sample, "traces", "fixed.exec"));
    await code.browse("The sources of the fixed", join(code.sample, "fixed") + "/");
    for (const text of ["width = 7", "depth = 4", "expected 22", "cause, line 5"]) {
      await code.row(text).waitFor();
    }
    await code.report().getByText("measuresPerimeter").first().waitFor();
    await code.page.locator(".squiggly-error").first().waitFor();
    await code.find(".view-line", /metres\s=\s56/).waitFor();
  });

  it("clears the marks on unloading", async () => {
    await code.command("jglean: Unload a Trace");
    await code.pick("buggy.exec");
    await code.row("buggy.exec").waitFor({ state: "hidden" });
    await code.page.locator(".squiggly-error").first().waitFor({ state: "hidden" });
  });

  it("records and explains a test from its lens", async () => {
    await code.open("FenceTest.java");
    await code.find(".codelens-decoration a", /Explain\sthis\stest/).click();
    await code.row("recorded").waitFor();
    await code.row("width = 7").waitFor();
    await code.report().getByText("measuresPerimeter").first().waitFor();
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
    assert.equal(await code.row("Slow#waits").count(), 0);
    await code.open("FenceTest.java");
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
    await code.find(".codelens-decoration", /Export\s5\sliterals/).waitFor();
    assert.equal(await code.page.locator(".codelens-decoration a").count(), 1);
    assert.ok(!existsSync(`${script}.ran`));
  });
});
