// The rows of the test explorer, and the message of a failed one.

import * as vscode from "vscode";

import { withoutIcons } from "./messages";
import type { LiveTest } from "./protocol";
import { whereIs } from "./traceRows";

function idOf({ uri, test }: LiveTest): string {
  return `${uri} ${test}`;
}

function lineRange(line: number): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, 0);
}

function remarkOn({ outOfDate, leftOut, flaky }: LiveTest): string | undefined {
  if (outOfDate && leftOut) {
    return `out of date: it would ${leftOut}`;
  }
  return flaky ? "flaky: it has passed and failed with no edit" : undefined;
}

/** One row for each class, with its tests below it. */
export class TestItems {
  private byId = new Map<string, vscode.TestItem>();

  constructor(private readonly controller: vscode.TestController) {}

  /** Rows that stay are kept, so that the explorer neither flickers nor folds. */
  replace(tests: LiveTest[], isRunning = false): void {
    const [known, members] = [this.byId, new Map<vscode.TestItem, vscode.TestItem[]>()];
    this.byId = new Map();
    const row = (id: string, label: string, uri: string): vscode.TestItem => {
      const item =
        this.byId.get(id) ??
        known.get(id) ??
        this.controller.createTestItem(id, withoutIcons(label), vscode.Uri.parse(uri));
      this.byId.set(id, item);
      return item;
    };
    for (const test of tests) {
      const [, packageName, className = "", method] =
        /^(?:([^#]*)\.)?([^#]*)#?(.*)$/s.exec(test.test) ?? [];
      const owner = row(`${test.uri} class ${className}`, className, test.uri);
      owner.description = packageName;
      const item = row(idOf(test), method || className, test.uri);
      item.range = lineRange(test.line);
      item.busy = isRunning && test.outOfDate && !test.leftOut;
      item.description = remarkOn(test);
      members.set(owner, [...(members.get(owner) ?? []), item]);
    }
    this.controller.items.replace([...members.keys()]);
    members.forEach((items, owner) => {
      owner.children.replace(items);
    });
  }

  itemOf(test: LiveTest): vscode.TestItem {
    return this.byId.get(idOf(test)) as vscode.TestItem;
  }

  testsOf({ include, exclude }: vscode.TestRunRequest, all: LiveTest[]): LiveTest[] {
    return all.filter((test) => {
      const item = this.itemOf(test);
      const holdsIt = (other: vscode.TestItem): boolean => other === item || other === item.parent;
      return (include?.some(holdsIt) ?? true) && !exclude?.some(holdsIt);
    });
  }
}

/** Its message is plain text, which VS Code does not read as Markdown. */
export function failureOf({
  uri,
  line,
  failedAt,
  message,
  output,
  cause,
}: LiveTest): vscode.TestMessage {
  const role = cause?.confirmed ? "Cause" : "Candidate for the cause";
  const blame = cause ? `\n${role}, at ${whereIs(cause)}: ${cause.message}` : "";
  const failure = new vscode.TestMessage(`${output?.message ?? message ?? "failed"}${blame}`);
  if (output?.expected != null && output.value !== null && output.expected !== output.value) {
    [failure.expectedOutput, failure.actualOutput] = [output.expected, output.value];
  }
  failure.location = new vscode.Location(vscode.Uri.parse(uri), lineRange(failedAt ?? line));
  return failure;
}
