// The rows of the Traces view.

import { basename } from "node:path";

import * as vscode from "vscode";

import type { Explanation, Place, Trace } from "./protocol";
import { Row } from "./tree";

export class TraceRow extends Row {
  constructor(readonly trace: Trace) {
    super(titleOf(trace), detailsOf(trace), ...iconOf(trace));
    const { explanation } = trace;
    this.contextValue = explanation ? "jglean.trace.explained" : "jglean.trace";
    // A new id makes VS Code forget that the row had nothing to expand.
    this.id = `${this.contextValue}/${trace.id}`;
    if (explanation) {
      this.holding(() => findings(explanation, trace.id), vscode.TreeItemCollapsibleState.Expanded);
    }
  }
}

/** `FenceTest#measuresPerimeter`, without the package. */
export function testOf({ test }: Trace): string {
  return test?.replace(/^[^#]*\./, "") ?? "no test";
}

/** A buggy and a fixed trace are of one test, so the file's name comes first. */
export function titleOf(trace: Trace): string {
  return trace.path ? basename(trace.path) : testOf(trace);
}

export function detailsOf(trace: Trace): string {
  return `${trace.path ? testOf(trace) : "recorded"}, ${trace.steps.toLocaleString()} steps`;
}

function iconOf({ passed }: Trace): [icon: string, color?: string] {
  if (passed === null) {
    return ["pulse"];
  }
  return passed ? ["pass", "testing.iconPassed"] : ["error", "testing.iconFailed"];
}

function findings(
  { inputs, output, cause, story, suspects, notes }: Explanation,
  id: number,
): Row[] {
  const row = (label: string, place: Place, icon: string, role?: string): Row =>
    new Row(label, [role, whereIs(place)].filter(Boolean).join(", "), icon).at(place, id);
  const rows: Row[] = [];
  if (output) {
    rows.push(
      row(output.message, output, "target", output.kind === "assertion" ? "output" : output.kind),
    );
  }
  if (output?.expected != null && output.value !== null && output.expected !== output.value) {
    const compare = new Row("Compare expected and actual", "", "diff");
    compare.command = { command: "jglean.ui.compareValues", title: "Compare", arguments: [output] };
    rows.push(compare);
  }
  if (cause) {
    const role = cause.confirmed ? "confirmed cause" : "candidate cause";
    const commit = cause.commit ? `, from ${cause.commit.slice(0, 7)}` : "";
    rows.push(new Row(`${role}, ${whereIs(cause)}${commit}`, cause.message, "bug").at(cause, id));
    const others = cause.changes?.slice(1) ?? [];
    rows.push(...others.map((change) => row(change.message, change, "bug", "undone with it")));
    const alternatives = cause.alternatives ?? [];
    rows.push(...alternatives.map((change) => row(change.message, change, "bug", "alternative")));
  }
  for (const input of inputs) {
    const label = input.name ? `${input.name} = ${input.value}` : input.value;
    rows.push(
      row(
        label,
        input,
        "arrow-right",
        input.flowsIn === "fixed" ? "input of the good run only" : "input",
      ),
    );
  }
  const groups: [string, string, Row[]][] = [
    ["Story", "list-ordered", story.map((line) => row(line.message, line, "debug-stackframe-dot"))],
    ["Suspects", "search", suspects.map((suspect) => row(suspect.reason, suspect, "question"))],
    ["Notes", "info", notes.map((note) => new Row(note, "", "note"))],
  ];
  const filled = groups.filter(([, , members]) => members.length > 0);
  return [
    ...rows,
    ...filled.map(([title, icon, members]) =>
      new Row(title, String(members.length), icon).holding(() => members),
    ),
  ];
}

export function whereIs({ path, line }: Place): string {
  return `${path ? `${basename(path)}:` : "line "}${line ?? "unknown"}`;
}
