// Live tests, shown through the Testing API and the status bar.

import * as vscode from "vscode";

import { attempt, withoutIcons } from "./messages";
import { choose, readyToRun } from "./prompts";
import type { LiveTest, Tally, TestNews } from "./protocol";
import { replayTest } from "./replay";
import type { Server } from "./server";
import { failureOf, TestItems } from "./testItems";

export class LiveTests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("jglean", "jglean live tests");
  private readonly items = new TestItems(this.controller);
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private tests: LiveTest[] = [];
  private tally?: Tally;
  private error?: string | null;
  private lines = new WeakMap<vscode.FileCoverage, [number, number][]>();

  constructor(private readonly server: Server) {
    const { Run, Debug, Coverage } = vscode.TestRunProfileKind;
    const add = (
      title: string,
      kind: vscode.TestRunProfileKind,
      run: (request: vscode.TestRunRequest) => Promise<unknown>,
    ): vscode.TestRunProfile =>
      this.controller.createRunProfile(title, kind, async (request) => {
        await attempt(() => run(request));
      });
    add("Run Again", Run, (request) => this.runAgain(request));
    add("Replay", Debug, (request) => this.replay(request));
    add("Coverage", Coverage, (request) => this.cover(request)).loadDetailedCoverage = (_, file) =>
      Promise.resolve(
        (this.lines.get(file) ?? []).map(
          ([line, count]) => new vscode.StatementCoverage(count, new vscode.Position(line - 1, 0)),
        ),
      );
    this.status.name = "jglean live tests";
    this.status.command = "workbench.view.testing.focus";
  }

  dispose(): void {
    this.controller.dispose();
    this.status.dispose();
  }

  async start(): Promise<void> {
    await readyToRun();
    const open = vscode.window.activeTextEditor?.document.uri;
    const uri = open && vscode.workspace.getWorkspaceFolder(open) ? open.toString() : undefined;
    await this.server.execute("startWatching", { uri });
  }

  async stop(): Promise<void> {
    await this.server.execute("stopWatching", {});
  }

  show(news: TestNews): void {
    void vscode.commands.executeCommand("setContext", "jglean.isWatching", news.watching);
    if (!news.watching) {
      [this.tests, this.tally, this.error] = [[], undefined, undefined];
      this.items.replace([]);
      this.status.hide();
      return;
    }
    if (news.tests) {
      [this.tests, this.tally, this.error] = [news.tests, news.tally, news.error];
      this.items.replace(news.tests, !news.complete);
      this.report(new vscode.TestRunRequest(undefined, undefined, undefined, true, true)).end();
      const old = news.tests.filter((test) => test.outOfDate || news.error);
      if (old.length > 0) {
        this.controller.invalidateTestResults(old.map((test) => this.items.itemOf(test)));
      }
    }
    this.showStatus(news.stage);
  }

  /** Asks which of the tests that run the cursor's line to replay, and stops it there. */
  async testsAtCursor(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) {
      throw new Error("Put the cursor on a line of Java first.");
    }
    const { uri } = editor.document;
    const question = { uri: uri.toString(), line: editor.selection.active.line + 1 };
    const { tests } = await this.server.execute("testsAt", question);
    if (tests.length === 0) {
      void vscode.window.showInformationMessage("No test runs this line.");
      return;
    }
    const choices = tests.map((test) => ({
      label: `$(${test.verdict === "passed" ? "pass" : "error"}) ${withoutIcons(test.test)}`,
      description: test.outOfDate ? "out of date" : undefined,
      value: test,
    }));
    // A replay saves the file, so the line counts as it is now.
    const stopAt = { path: uri.fsPath, line: question.line };
    await replayTest(await choose("Replay a test up to this line", choices), stopAt);
  }

  /** VS Code forgets old runs, so each one states every test. */
  private report(request: vscode.TestRunRequest): vscode.TestRun {
    const run = this.controller.createTestRun(request, "Live tests", false);
    for (const test of this.tests) {
      const item = this.items.itemOf(test);
      if (test.verdict === "passed") {
        run.passed(item, test.milliseconds);
      } else if (test.verdict === "skipped") {
        run.skipped(item);
      } else {
        run.failed(item, failureOf(test), test.milliseconds);
      }
    }
    return run;
  }

  private showStatus(stage?: string | null): void {
    const { passed = 0, failed = 0, outOfDate = 0 } = this.tally ?? {};
    const counts = [
      failed > 0 && `$(error) ${failed}`,
      `$(pass) ${passed}`,
      outOfDate > 0 && `$(history) ${outOfDate}`,
    ];
    const text = this.error ? "cannot run" : counts.filter(Boolean).join(" ");
    this.status.text = `$(${stage ? "sync~spin" : "beaker"}) ${this.tally ? text : "starting"}`;
    const summary = `${failed} failing, ${passed} passing, ${outOfDate} out of date`;
    this.status.tooltip = `Live tests: ${stage ?? this.error ?? summary}`;
    const isBad = failed > 0 || Boolean(this.error);
    this.status.backgroundColor = isBad
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.status.show();
  }

  private async runAgain(request: vscode.TestRunRequest): Promise<void> {
    await readyToRun();
    const tests = this.items.testsOf(request, this.tests).map(({ test }) => test);
    await this.server.execute("runTests", { tests });
  }

  private async replay(request: vscode.TestRunRequest): Promise<void> {
    const [first] = this.items.testsOf(request, this.tests);
    if (first) {
      await replayTest(first);
    }
  }

  /** Nothing need run, as the server knows the lines of each test. It counts all tests. */
  private async cover(request: vscode.TestRunRequest): Promise<void> {
    const files = await this.server.execute("coverage", {});
    const run = this.report(request);
    for (const { uri, lines } of files) {
      const covered = lines.filter(([, count]) => count > 0).length;
      const count = new vscode.TestCoverageCount(covered, lines.length);
      const file = new vscode.FileCoverage(vscode.Uri.parse(uri), count);
      this.lines.set(file, lines);
      run.addCoverage(file);
    }
    run.end();
  }
}
