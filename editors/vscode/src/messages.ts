// Shows text that came from the user's code.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

const NOTICE_MS = 8000;

/** Labels turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** Notifications turn `[label](command:name)` into a button. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Runs a command for the user, who hears of a failure, and briefly of their own cancelling. */
export async function attempt<T>(action: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await action();
  } catch (error) {
    const isCancelled =
      error instanceof vscode.CancellationError ||
      (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled);
    if (isCancelled) {
      vscode.window.setStatusBarMessage("jglean: cancelled", NOTICE_MS);
    } else {
      const message = error instanceof Error ? error.message : String(error);
      void vscode.window.showErrorMessage(`jglean: ${message}`);
    }
    return undefined;
  }
}
