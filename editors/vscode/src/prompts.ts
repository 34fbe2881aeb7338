// Questions to the user. Dismissing one cancels the command that asked.

import * as vscode from "vscode";

import type { Trace } from "./protocol";
import { detailsOf, titleOf } from "./traceRows";

export interface Choice<T> extends vscode.QuickPickItem {
  value: T;
}

export async function choose<T>(title: string, choices: Choice<T>[]): Promise<T> {
  return answered(await vscode.window.showQuickPick(choices, { title, ignoreFocusOut: true }))
    .value;
}

export function traceChoice(trace: Trace): Choice<Trace> {
  return { label: titleOf(trace), description: detailsOf(trace), value: trace };
}

export async function browse(title: string, kind: "file" | "folder"): Promise<string> {
  const picked = await vscode.window.showOpenDialog({
    title,
    canSelectFiles: kind === "file",
    canSelectFolders: kind === "folder",
    defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
  });
  return answered(picked?.[0]).fsPath;
}

export async function askRevision(): Promise<string> {
  const prompt = "A git revision at which the program was right";
  return answered(await vscode.window.showInputBox({ prompt, value: "HEAD" })).trim() || "HEAD";
}

/** Call this before any of the project's code runs. */
export async function readyToRun(): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This folder is not trusted, so its code is not run.");
  }
  // The build reads the disk, as it does for VS Code's own test runs.
  await vscode.workspace.saveAll();
}

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) {
    throw new vscode.CancellationError();
  }
  return answer;
}
