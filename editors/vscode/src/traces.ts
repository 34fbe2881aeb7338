// The Traces view, the report, and the commands that fill them.

import * as vscode from "vscode";

import { withoutIcons } from "./messages";
import { browse, choose, readyToRun, traceChoice } from "./prompts";
import type { ArgumentOf, Comparison, Trace } from "./protocol";
import { replayTest, replayTrace } from "./replay";
import type { Report } from "./report";
import type { Server } from "./server";
import { testOf, TraceRow, whereIs } from "./traceRows";
import { Tree } from "./tree";

export class Traces {
  readonly tree = new Tree(async () => (await this.loaded()).map((trace) => new TraceRow(trace)));

  constructor(
    private readonly server: Server,
    private readonly report: Report,
  ) {}

  /** In these commands `target` is what a menu was opened on. The palette gives none. */
  async load(target: unknown): Promise<void> {
    const path =
      target instanceof vscode.Uri ? target.fsPath : await browse("Load a trace", "file");
    await this.loadFile(path);
    await vscode.commands.executeCommand("jglean.traces.focus");
  }

  async explain(target: unknown): Promise<void> {
    const buggy = await this.chooseBuggy(target);
    const fixed = await this.chooseFixed(buggy);
    await this.server.executeWithProgress("Explaining the test", "analyzeTrace", {
      id: buggy.id,
      fixedId: fixed?.id,
    });
    await this.present(buggy);
  }

  async recordAtCursor(comparison: Comparison): Promise<void> {
    await this.record({ ...(await testAtCursor()), ...comparison });
  }

  async explainFailures(comparison: Comparison): Promise<void> {
    await readyToRun();
    const { tests } = await this.server.executeWithProgress(
      "Explaining the failures",
      "explainFailures",
      comparison,
    );
    await vscode.commands.executeCommand("jglean.traces.focus");
    await (tests[0] ? this.present(tests[0]) : this.refresh());
  }

  async replay(target: unknown): Promise<void> {
    if (
      target instanceof TraceRow ||
      (target instanceof vscode.Uri && !target.path.endsWith(".java"))
    ) {
      await replayTrace(await this.chooseBuggy(target));
    } else {
      await replayTest(await testAtCursor());
    }
  }

  /** Tells the story of the variable at the cursor. */
  async why(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const word = editor?.document.getWordRangeAtPosition(editor.selection.active);
    if (!editor || !word) {
      throw new Error("Put the cursor on a variable first.");
    }
    const explained = (await this.loaded()).filter((trace) => trace.explanation);
    const { id } = await chooseAmong(explained, undefined, "In which run?");
    const name = editor.document.getText(editor.selection.isEmpty ? word : editor.selection);
    const uri = editor.document.uri.toString();
    const question = { id, uri, line: word.start.line + 1, current: true, name };
    const { message, story } = await this.server.execute("why", question);
    const lines = story.map((value) => ({
      label: withoutIcons(value.message),
      description: whereIs(value),
      value,
    }));
    await this.report.open({ ...(await choose(message, lines)), traceId: id });
  }

  async record(test: ArgumentOf<"recordTest">): Promise<Trace> {
    await readyToRun();
    const trace = await this.server.executeWithProgress("Running the test", "recordTest", test);
    await this.present(trace);
    return trace;
  }

  async showReport(target: unknown): Promise<void> {
    const explained = (await this.loaded()).filter((trace) => trace.explanation);
    await this.present(await chooseAmong(explained, target, "Show the report of"));
  }

  async unload(target: unknown): Promise<void> {
    const { id } = await chooseAmong(await this.loaded(), target, "Unload");
    await this.server.execute("unloadTrace", { id });
    await this.refresh();
  }

  async refresh(): Promise<void> {
    this.tree.refresh();
    const loaded = await this.loaded();
    await this.report.follow(loaded);
    const hasExplanation = loaded.some((trace) => trace.explanation);
    await vscode.commands.executeCommand("setContext", "jglean.hasExplanation", hasExplanation);
  }

  private async loaded(): Promise<Trace[]> {
    return (await this.server.isRunning()) ? this.server.execute("listTraces", {}) : [];
  }

  private async loadFile(path: string, root?: string): Promise<Trace> {
    const trace = await this.server.executeWithProgress("Loading the trace", "loadTrace", {
      path,
      root,
    });
    await this.refresh();
    return trace;
  }

  private async chooseBuggy(target: unknown): Promise<Trace> {
    if (target instanceof TraceRow) {
      return target.trace;
    }
    if (target instanceof vscode.Uri) {
      return this.loadFile(target.fsPath);
    }
    const title = "The trace of the test to explain";
    const loaded = (await this.loaded()).map(traceChoice);
    const another = { label: "$(file) Another file...", value: undefined };
    const chosen = loaded.length > 0 ? await choose(title, [...loaded, another]) : undefined;
    return chosen ?? this.loadFile(await browse(title, "file"));
  }

  private async chooseFixed(buggy: Trace): Promise<Trace | undefined> {
    const title = "The trace of the good version";
    const chosen = await choose<Trace | "none" | "file">(title, [
      { label: "None", description: "inputs and output, but no cause", value: "none" },
      ...(await this.loaded()).filter(({ id }) => id !== buggy.id).map(traceChoice),
      { label: "$(file) Another file...", value: "file" },
    ]);
    if (chosen === "none") {
      return undefined;
    }
    // Read against the buggy sources, it would give a wrong cause.
    if (chosen !== "file" && (chosen.root !== buggy.root || !chosen.path)) {
      return chosen;
    }
    const path = (chosen !== "file" && chosen.path) || (await browse(title, "file"));
    return this.loadFile(path, await browse("The sources of the good version", "folder"));
  }

  private async present(trace: Trace): Promise<void> {
    await this.report.show(trace, testOf(trace));
    await this.refresh();
  }
}

async function chooseAmong(traces: Trace[], target: unknown, title: string): Promise<Trace> {
  if (target instanceof TraceRow) {
    return target.trace;
  }
  const [first, second] = traces;
  if (!first) {
    throw new Error("No trace is loaded.");
  }
  return second ? choose(title, traces.map(traceChoice)) : first;
}

/** The server knows which method is a test: it offers an action there. */
async function testAtCursor(): Promise<ArgumentOf<"recordTest">> {
  const editor = vscode.window.activeTextEditor;
  const actions =
    editor &&
    (await vscode.commands.executeCommand<vscode.CodeAction[]>(
      "vscode.executeCodeActionProvider",
      editor.document.uri,
      editor.selection,
    ));
  const action = actions?.find(({ command }) => command?.command === "jglean.recordTest");
  if (!action) {
    throw new Error("Put the cursor in a test method first.");
  }
  return action.command?.arguments?.[0] as ArgumentOf<"recordTest">;
}
