// Wires commands, views and events to the server. The logic is all in the server.

import * as vscode from "vscode";

import { registerAgentServer } from "./agents";
import { BINARY_SETTING } from "./binary";
import { findDifferences } from "./diff";
import { generate, generateFor } from "./generate";
import { Literals } from "./literals";
import { LiveTests } from "./live";
import { attempt } from "./messages";
import { askRevision } from "./prompts";
import type { ArgumentOf, Output } from "./protocol";
import { goToOrigin, registerReplay, replayFromLens, type ReplayLens } from "./replay";
import { Report, VALUE_SCHEME, type PlaceInTrace } from "./report";
import { Server } from "./server";
import { Traces } from "./traces";

const TYPING_PAUSE_MS = 400;

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server: Server = new Server(context.extensionPath, {
    // Lenses and code actions show their results just as the palette's commands do.
    executeCommand: (command, args, next): unknown => {
      switch (command) {
        case "jglean.exportLiterals":
          return attempt(() => literals.export(args[0] as ArgumentOf<"exportLiterals">));
        case "jglean.generateTests":
          return attempt(() => generate(server, args[0] as ArgumentOf<"generateTests">));
        case "jglean.recordTest":
          return attempt(() => traces.record(args[0] as ArgumentOf<"recordTest">));
        default:
          return next(command, args);
      }
    },
  });
  const literals: Literals = new Literals(server);
  const report = new Report(server);
  const traces: Traces = new Traces(server, report);
  const live = new LiveTests(server);
  running = server;
  context.subscriptions.push(
    server.log,
    live,
    server.onTestNews((news) => {
      live.show(news);
      if (news.tests) {
        void attempt(() => traces.refresh());
      }
    }),
    vscode.window.registerTreeDataProvider("jglean.literals", literals.tree),
    vscode.window.registerTreeDataProvider("jglean.traces", traces.tree),
    ...registerCommands(server, literals, traces, report, live),
    ...registerReplay(context.extensionPath),
    ...registerAgentServer(context.extensionPath),
    vscode.commands.registerCommand("jglean.replayTest", (what: ReplayLens) =>
      attempt(() => replayFromLens(what)),
    ),
    vscode.workspace.registerTextDocumentContentProvider(VALUE_SCHEME, {
      provideTextDocumentContent: (uri) => uri.query,
    }),
    ...watchLiterals(server, literals),
    server.onDidStart(() => traces.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(BINARY_SETTING)) {
        await server.restart();
      } else if (change.affectsConfiguration("jglean")) {
        await server.sendSettings();
        literals.tree.refresh();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** The budget may end them sooner. */
const MOST_RUNS = 200;

/** The ids have `ui` in them because the language client registers the server's own commands. */
function registerCommands(
  server: Server,
  literals: Literals,
  traces: Traces,
  report: Report,
  live: LiveTests,
): vscode.Disposable[] {
  const commands: Record<string, (target: unknown) => unknown> = {
    exportClass: (target) => literals.exportClass(target),
    exportWorkspace: () => literals.export({}),
    generateTests: (target) => generateFor(server, target),
    diff: () => findDifferences(server),
    diffAgainst: async () => findDifferences(server, await askRevision()),
    recordTest: () => traces.recordAtCursor({}),
    recordTestAgainst: async () => traces.recordAtCursor({ against: await askRevision() }),
    bisectTest: () => traces.recordAtCursor({ bisect: true }),
    repeatTest: () => traces.recordAtCursor({ repeat: MOST_RUNS }),
    explainFailures: () => traces.explainFailures({}),
    explainFailuresAgainst: async () => traces.explainFailures({ against: await askRevision() }),
    startWatching: () => live.start(),
    stopWatching: () => live.stop(),
    testsAt: () => live.testsAtCursor(),
    why: () => traces.why(),
    replay: (target) => traces.replay(target),
    goToOrigin,
    openPlace: (place) => report.open(place as PlaceInTrace),
    compareValues: (output) => report.compare(output as Output),
    loadTrace: (target) => traces.load(target),
    explainTrace: (target) => traces.explain(target),
    showReport: (target) => traces.showReport(target),
    unloadTrace: (target) => traces.unload(target),
    restart: () => server.restart(),
    showLog: () => {
      server.log.show();
    },
  };
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`jglean.ui.${name}`, (target) => attempt(() => run(target))),
  );
}

function watchLiterals(server: Server, literals: Literals): vscode.Disposable[] {
  const refresh = (): void => {
    literals.tree.refresh(TYPING_PAUSE_MS);
  };
  const files = vscode.workspace.createFileSystemWatcher("**/{*.java,jglean.toml}");
  return [
    files,
    files.onDidCreate(refresh),
    files.onDidChange(refresh),
    files.onDidDelete(refresh),
    server.onDidStart(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.languageId === "java") {
        refresh();
      }
    }),
  ];
}
