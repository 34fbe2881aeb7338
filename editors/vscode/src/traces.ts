// The Traces view, the report, and the commands that fill them.

import * as vscode from "vscode";

import { askRevision, browse, choose, readyToRun, traceChoice } from "./prompts";
import type { ArgumentOf, Trace } from "./protocol";
import type { Server } from "./server";
import { testOf, TraceRow } from "./traceRows";
import { Tree } from "./tree";

export class Traces {
  readonly tree = new Tree(async () => (await this.loaded()).map((trace) => new TraceRow(trace)));
  private report?: { panel: vscode.WebviewPanel; traceId: number };

  constructor(private readonly server: Server) {}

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

  async recordAtCursor(asksRevision: boolean): Promise<void> {
    const test = await testAtCursor();
    await this.record({ ...test, against: asksRevision ? await askRevision() : undefined });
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
    if (this.report?.traceId === id) {
      this.report.panel.dispose();
    }
    await this.refresh();
  }

  async refresh(): Promise<void> {
    this.tree.refresh();
    const hasExplanation = (await this.loaded()).some((trace) => trace.explanation);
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
    const title = "The trace of the fixed program";
    const chosen = await choose<Trace | "none" | "file">(title, [
      { label: "None", description: "inputs and output, but no cause", value: "none" },
      ...(await this.loaded()).filter(({ id }) => id !== buggy.id).map(traceChoice),
      { label: "$(file) Another file...", value: "file" },
    ]);
    if (chosen === "file") {
      const path = await browse(title, "file");
      return this.loadFile(path, await browse("The sources of the fixed program", "folder"));
    }
    return chosen === "none" ? undefined : chosen;
  }

  private async present(trace: Trace): Promise<void> {
    await this.refresh();
    const html = await this.server.execute("renderReport", { id: trace.id });
    this.report?.panel.dispose();
    const panel = vscode.window.createWebviewPanel(
      "jglean.report",
      testOf(trace),
      { viewColumn: vscode.ViewColumn.Two, preserveFocus: true },
      { localResourceRoots: [], enableFindWidget: true },
    );
    panel.webview.html = html;
    panel.onDidDispose(() => (this.report = undefined));
    this.report = { panel, traceId: trace.id };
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
