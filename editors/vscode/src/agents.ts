// Offers `jglean mcp` to VS Code's coding agents, once for each folder that has Java.

import * as vscode from "vscode";

import { findBinary } from "./binary";

/** Our typings are those of the oldest VS Code that we support. This API came with 1.101. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => Definition;
  lm: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): Promise<Definition[]>;
      },
    ): vscode.Disposable;
  };
}

interface Definition {
  cwd?: vscode.Uri;
}

/** The flag of each setting that has a value. A list gives it once for each of its items. */
const FLAGS = {
  classpath: "--classpath",
  build: "--build",
  buildArgs: "--build-arg",
  javacArgs: "--javac-arg",
  encoding: "--encoding",
  timeout: "--timeout",
  maxSteps: "--max-steps",
  budget: "--budget",
};

export function registerAgentServer(extensionPath: string): vscode.Disposable[] {
  const { lm, McpStdioServerDefinition } = vscode as McpApi;
  if (!lm.registerMcpServerDefinitionProvider || !McpStdioServerDefinition) {
    return [];
  }
  const changed = new vscode.EventEmitter<void>();
  const fire = (): void => {
    changed.fire();
  };
  const provideMcpServerDefinitions = async (): Promise<Definition[]> => {
    // Its tools run the folder's code.
    const folders = vscode.workspace.isTrusted ? await javaFolders() : [];
    return folders.map((folder) => {
      const label = folders.length > 1 ? `jglean (${folder.name})` : "jglean";
      const args = ["mcp", `--root=${folder.uri.fsPath}`, ...flags()];
      const definition = new McpStdioServerDefinition(label, findBinary(extensionPath), args);
      definition.cwd = folder.uri;
      return definition;
    });
  };
  return [
    new vscode.Disposable(() => {
      changed.dispose();
    }),
    lm.registerMcpServerDefinitionProvider("jglean", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(fire),
    vscode.workspace.onDidGrantWorkspaceTrust(fire),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("jglean")) {
        fire();
      }
    }),
  ];
}

async function javaFolders(): Promise<vscode.WorkspaceFolder[]> {
  const found = [];
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    const sources = new vscode.RelativePattern(folder, "**/*.java");
    if ((await vscode.workspace.findFiles(sources, undefined, 1)).length > 0) {
      found.push(folder);
    }
  }
  return found;
}

function flags(): string[] {
  const section = vscode.workspace.getConfiguration("jglean");
  const all = Object.entries(FLAGS).flatMap(([key, flag]) => {
    const values = [section.get<string | number | string[] | null>(key) ?? []].flat();
    return values.filter((value) => value !== "").map((value) => `${flag}=${value}`);
  });
  if (section.get("confirm") === false) {
    all.push("--no-confirm");
  } else if (section.get("confirmOutside") === true) {
    all.push("--confirm");
  }
  return all;
}
