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
      this.holding(() => findings(explanation), vscode.TreeItemCollapsibleState.Expanded);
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

function findings({ inputs, output, cause }: Explanation): Row[] {
  const rows = inputs.map((input) => {
    const label = input.name ? `${input.name} = ${input.value}` : input.value;
    const role = input.flowsIn === "fixed" ? "input of the fixed run only" : "input";
    return new Row(label, `${role}, ${lineOf(input)}`, "arrow-right").at(input);
  });
  if (output) {
    const expected = output.expected == null ? "" : `, expected ${output.expected}`;
    const role = output.kind === "crash" ? "crash" : "output";
    rows.push(new Row(output.value ?? "unknown", role + expected, "target").at(output));
  }
  if (cause) {
    rows.push(new Row(cause.class, `cause, ${lineOf(cause)}`, "bug").at(cause));
  }
  return rows;
}

function lineOf({ line }: Place): string {
  return `line ${line ?? "unknown"}`;
}
