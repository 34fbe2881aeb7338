// Needs what editor.test.mjs needs, and Maven and Git.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import { eventually, Workbench, write } from "./workbench.mjs";

const regression = resolve(import.meta.dirname, "../../../tests/support/regression.sh");

describe("in a Maven project whose last build failed", () => {
  const code = new Workbench("arithmetic-locals");
  const builds = join(code.sample, "builds");
  let culprit;
  before(async () => {
    culprit = execFileSync(regression, [code.sample], { encoding: "utf8" }).trim();
    const record = ["record", "--test", "FenceTest#measuresPerimeter", "-o", "run.jgt"];
    execFileSync(process.env.JGLEAN, record, { cwd: code.project, stdio: "ignore" });
    await code.start({ trusted: true });
    await code.open("FenceTest.java");
    await code.find(".codelens-decoration a", /Explain/).waitFor();
  });
  afterEach((test) => code.screenshot(test.name));
  after(() => code.stop());

  it("explains the failures", async () => {
    await code.command("jglean: Explain the Last Build's Failures");
    await code.row("expected 22 but was 56").waitFor();
    await code.report().getByText("measuresPerimeter").first().waitFor();
  });

  it("tells the story of a variable", async () => {
    await code.open("FenceTest.java", 9, 1);
    await code.page.keyboard.insertText("\n\n");
    await code.open("FenceTest.java", 18, 34);
    await code.command("jglean: Tell the Story of This Variable");
    await code.find(".quick-input-title", "metres = 56").waitFor();
    await code.find(".quick-input-list .monaco-list-row", "half = 28").click();
    await code.find(".statusbar-item", "Ln 5, Col 9").waitFor();
    await code.open("FenceTest.java");
    await code.command("File: Revert File");
  });

  it("finds the commit that broke a test", async () => {
    await code.open("FenceTest.java", 12, 9);
    await code.command("jglean: Find the Commit That Broke This Test");
    await code.row(`confirmed cause, Fence.java:5, from ${culprit}`).waitFor();
  });

  it("offers to expect the new value", async () => {
    await code.open("FenceTest.java", 16, 9);
    await code.command("Quick Fix...");
    await code.find(".action-widget .monaco-list-row", "The change was meant: expect 56").waitFor();
    await code.page.keyboard.press("Enter");
    await code.find(".view-line", /int\sexpected\s=\s56;/).waitFor();
    await code.command("File: Revert File");
  });

  it("builds once on a double click", async () => {
    write(builds, "");
    // Without this, the test would run with no build at all.
    appendFileSync(join(code.project, "pom.xml"), "\n");
    const author = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
    execFileSync("git", [...author, "commit", "--all", "--message", "Build"], {
      cwd: code.project,
    });
    await code.find(".codelens-decoration a", /Explain\sthis\stest/).dblclick();
    const progress = code.find(".notification-list-item", "Running the test");
    await progress.waitFor();
    await progress.waitFor({ state: "hidden" });
    assert.equal(readFileSync(builds, "utf8"), "\n");
  });

  it("shows Maven's compile error at its line, until it is mended", async () => {
    await code.open("Fence.java", 6, 16);
    await code.page.keyboard.insertText("no");
    await code.open("FenceTest.java", 12, 9);
    await code.command("jglean: Explain This Test");
    const words = "Fence.java:6 does not compile: cannot find symbol";
    await code.find(".notification-list-item", words).waitFor();
    await code.command("View: Focus Problems");
    const problem = code.find(".markers-panel .monaco-list-row", /cannot find symbol.*Ln 6,/);
    await problem.waitFor();
    await code.screenshot("compile error");
    await code.command("Notifications: Clear All Notifications");
    await code.open("FenceTest.java", 12, 9);
    await code.command("jglean: Replay This Test");
    await code.find(".notification-list-item", words).waitFor();
    assert.equal(await code.page.locator(".monaco-dialog-box").count(), 0);
    await code.open("Fence.java", 6, 16);
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.press("Delete");
    await code.command("File: Save");
    await problem.waitFor({ state: "hidden" });
  });

  it("has a menu on a trace file, and loads it once", async () => {
    for (const item of ["Load a Trace...", "Explain a Test from Its Traces..."]) {
      await code.command("File: Focus on Files Explorer");
      await code.row("run.jgt").click({ button: "right" });
      await code.menuItem(item);
      if (item.startsWith("Load")) await code.row(/run\.jgt.*steps/).waitFor();
    }
    await code.pick("None");
    await code.command("jglean: Unload a Trace");
    const rows = code.page.locator(".quick-input-list .monaco-list-row", { hasText: "run.jgt" });
    await eventually(async () => assert.equal(await rows.count(), 1));
  });

  async function save(operator) {
    await code.open("Fence.java", 5, 26);
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.insertText(operator);
    await code.command("File: Save");
  }
  const status = (text) => code.page.locator(`.statusbar-item[aria-label*="${text}"]`).waitFor();
  const cause = () =>
    code.find(".markers-panel .monaco-list-row", /cause, confirmed.*width - depth/);

  it("goes red with the cause when a save breaks a test", async () => {
    await code.page.keyboard.press("Escape");
    await code.command("View: Close All Editors");
    await save("+");
    await code.command("jglean: Start Live Tests");
    await status("0 failing, 1 passing");
    await save("-");
    await status("1 failing, 0 passing");
    await code.command("View: Focus Problems");
    await cause().waitFor();
    await code.command("Testing: Focus on Test Explorer View");
    await code.row("FenceTest").waitFor();
    await code.row("FenceTest").locator(".monaco-tl-twistie").click();
    await code.command("View: Split Editor Right");
    await code.open("FenceTest.java", 16, 9);
    await code.page.locator(".testing-run-glyph.codicon-testing-failed-icon").first().waitFor();
    await code.screenshot("live");
    await code.find(".test-error-content-widget", "6 != 22").click();
    await code.find(".test-output-peek .monaco-diff-editor", "22").waitFor();
    await code.screenshot("live dark");
    await code.theme("Light Modern");
    await code.page.setViewportSize({ width: 900, height: 760 });
    await code.screenshot("live light and narrow");
    await code.page.setViewportSize({ width: 1720, height: 860 });
  });

  it("replays a test that runs a line, up to there", async () => {
    await code.open("Fence.java", 6, 9);
    await code.command("jglean: Which Tests Run This?");
    await code.find(".quick-input-list .monaco-list-row", "measuresPerimeter").click();
    await code.row(/half.*3/).waitFor();
    await code.command("Debug: Stop");
  });

  it("goes green when a save mends it, and shows the coverage", async () => {
    await save("+");
    await status("0 failing, 1 passing");
    await code.command("View: Focus Problems");
    await code.find(".markers-panel", "No problems have been detected").waitFor();
    await code.command("Test: Run All Tests with Coverage");
    await code.command("View: Show Testing");
    await code.row(/Fence\.java.*66\.67%/).waitFor();
  });

  it("finds what that edit has altered, and replays the call", async () => {
    await code.command("jglean: Stop Live Tests");
    await code.command("jglean: Find What My Change Altered");
    await code.find(".quick-input-list .monaco-list-row", /length.*before/).click();
    await code.find(".statusbar-item", "Ln 5,").waitFor();
    await code
      .find(".codelens-decoration a", /Replay\sthe\scall/)
      .first()
      .click();
    await code.page.locator(".debug-top-stack-frame-line").first().waitFor({ state: "attached" });
    await code.command("Debug: Stop");
  });
});
