// Finds the server's binary.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";

import * as vscode from "vscode";

export const BINARY_SETTING = "jglean.server.path";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

/** The one in the settings, else the one inside the extension, else the one on PATH. */
export function findBinary(extensionPath: string): string {
  // VS Code hides an untrusted folder's value for this setting.
  const chosen = vscode.workspace.getConfiguration().get<string | null>(BINARY_SETTING)?.trim();
  const candidates = chosen
    ? meaningsOf(chosen)
    : [join(extensionPath, "dist", "jglean"), ...onPath("jglean")];
  const found = candidates.flatMap((file) => [file + SUFFIX, file]).find(isProgram);
  if (found) {
    return found;
  }
  throw new Error(
    chosen
      ? `"${chosen}" is no program. Correct ${BINARY_SETTING}, or clear it to use the bundled server.`
      : `The server is missing. Put jglean on PATH ("cargo install --path ." in its repository), or set ${BINARY_SETTING}.`,
  );
}

function meaningsOf(chosen: string): string[] {
  const expanded = chosen.replace(/^~(?=[/\\])/, homedir);
  if (isAbsolute(expanded)) {
    return [expanded];
  }
  if (basename(expanded) === expanded) {
    return onPath(expanded);
  }
  // What a relative path means is up to the folder, so it needs trust.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.map((folder) => resolve(folder.uri.fsPath, expanded));
}

function onPath(name: string): string[] {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, name));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
