// Replaying a test in the debugger, through `jglean debug`.

import * as vscode from "vscode";

import { findBinary } from "./binary";
import { withoutLinks } from "./messages";
import { readyToRun } from "./prompts";
import type { Trace } from "./protocol";
import { settings } from "./server";

const TYPE = "jglean";
const LAUNCH_SETTINGS = [
  "classpath",
  "build",
  "buildArgs",
  "javacArgs",
  "encoding",
  "timeout",
  "maxSteps",
];

/** What the menu of a variable passes. */
interface VariableTarget {
  container: { variablesReference?: number };
  variable: { name: string };
}

interface CompileError {
  path: string;
  line: number;
  message: string;
}

export function registerReplay(extensionPath: string): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor: () =>
        new vscode.DebugAdapterExecutable(findBinary(extensionPath), ["debug"]),
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(TYPE, {
      createDebugAdapterTracker: () => ({ onDidSendMessage: showCompileError }),
    }),
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      async resolveDebugConfiguration(folder, configuration) {
        await readyToRun();
        const shared = Object.entries(settings()).filter(([key]) => LAUNCH_SETTINGS.includes(key));
        return { root: folder?.uri.fsPath, ...Object.fromEntries(shared), ...configuration };
      },
    }),
  ];
}

/** The session ends at once, so its custom events might never arrive. */
function showCompileError({ event, body }: { event?: string; body: CompileError }): void {
  if (event === "compileError") {
    const selection = new vscode.Range(body.line - 1, 0, body.line - 1, 0);
    void vscode.window.showTextDocument(vscode.Uri.file(body.path), { selection });
    void vscode.window.showErrorMessage(`jglean: ${withoutLinks(body.message)}`);
  }
}

export async function replayTest(
  { test, uri }: { test: string; uri?: string },
  stopAt?: { path: string; line: number },
): Promise<void> {
  const file = uri === undefined ? undefined : vscode.Uri.parse(uri);
  await start(test.replace(/^[^#]*\./, ""), file, { test, file: file?.fsPath, stopAt });
}

/** A test, or the keys of `launch` for the recording of a difference. */
export type ReplayLens = { test: string; uri?: string } | { trace: string; root: string };

export function replayFromLens(what: ReplayLens): Promise<void> {
  return "trace" in what
    ? start("a difference", vscode.Uri.file(what.root), what)
    : replayTest(what);
}

/** A recording that was not saved is made again. */
export async function replayTrace({ path, root, test }: Trace): Promise<void> {
  const what = path ? { trace: path } : { test };
  await start(path ?? test ?? "", vscode.Uri.file(root), { ...what, root });
}

async function start(title: string, near: vscode.Uri | undefined, keys: object): Promise<void> {
  const folder = near && vscode.workspace.getWorkspaceFolder(near);
  const configuration = { type: TYPE, request: "launch", name: `Replay ${title}`, ...keys };
  await vscode.debug.startDebugging(folder, configuration);
}

export async function goToOrigin(target: unknown): Promise<void> {
  const { container, variable } = target as VariableTarget;
  const question = { variablesReference: container.variablesReference, name: variable.name };
  try {
    await vscode.debug.activeDebugSession?.customRequest("why", question);
  } catch (error) {
    throw new Error(withoutLinks((error as Error).message), { cause: error });
  }
}
