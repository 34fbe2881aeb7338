// Starts and stops the language server, and sends it commands.

import { randomUUID } from "node:crypto";

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  ShowMessageRequest,
  State,
  WorkDoneProgress,
  type ExecuteCommandParams,
  type Middleware,
  type StaticFeature,
} from "vscode-languageclient/node";

import { BINARY_SETTING, findBinary } from "./binary";
import type { ArgumentOf, CommandName, ResultOf, TestNews } from "./protocol";

const DOCUMENTS = [
  { scheme: "file", language: "java" },
  { scheme: "file", language: "randoop-literals" },
  { scheme: "file", pattern: "**/jglean.toml" },
];

const SETTINGS = [
  "policy",
  "output",
  "encoding",
  "classpath",
  "build",
  "buildArgs",
  "javacArgs",
  "timeout",
  "maxSteps",
  "confirm",
  "confirmOutside",
  "budget",
];

/** Asks the server for the lenses whose commands this client carries out. */
const LENSES: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { jgleanLenses: { generate: true, replay: true } };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

export class Server {
  readonly log = vscode.window.createOutputChannel("jglean");
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly tested = new vscode.EventEmitter<TestNews>();
  readonly onTestNews = this.tested.event;
  /** The long commands under way, by their arguments. */
  private readonly underWay = new Map<string, Promise<unknown>>();
  private client = Promise.resolve<LanguageClient | undefined>(undefined);

  constructor(
    private readonly extensionPath: string,
    private readonly middleware: Middleware,
  ) {}

  /** Also starts it for the first time. */
  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
    this.started.fire();
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.appendLine(`The server did not stop cleanly: ${String(error)}`);
    });
  }

  async sendSettings(): Promise<void> {
    const client = await this.client;
    await client?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { jglean: settings() },
    });
  }

  async isRunning(): Promise<boolean> {
    return (await this.client)?.isRunning() ?? false;
  }

  async execute<Name extends CommandName>(
    name: Name,
    argument: ArgumentOf<Name>,
  ): Promise<ResultOf<Name>> {
    const client = await this.running();
    return (await client.sendRequest(
      ExecuteCommandRequest.type,
      paramsOf(name, argument),
    )) as ResultOf<Name>;
  }

  /** For long work. The server's own progress goes to the status bar, which cannot cancel. */
  executeWithProgress<Name extends CommandName>(
    title: string,
    name: Name,
    argument: ArgumentOf<Name>,
  ): Promise<ResultOf<Name>> {
    // A second click on a lens joins the first.
    const key = JSON.stringify([name, argument]);
    const work =
      this.underWay.get(key) ??
      this.showingProgress(title, name, argument).finally(() => this.underWay.delete(key));
    this.underWay.set(key, work);
    return work as Promise<ResultOf<Name>>;
  }

  private async showingProgress<Name extends CommandName>(
    title: string,
    name: Name,
    argument: ArgumentOf<Name>,
  ): Promise<ResultOf<Name>> {
    const client = await this.running();
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const workDoneToken = randomUUID();
      const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, ({ message }) => {
        progress.report({ message });
      });
      try {
        const params = { ...paramsOf(name, argument), workDoneToken };
        return (await client.sendRequest(
          ExecuteCommandRequest.type,
          params,
          cancellation,
        )) as ResultOf<Name>;
      } catch (error) {
        throw client.isRunning() ? error : new Error("The server stopped, and so did this run.");
      } finally {
        listener.dispose();
      }
    });
  }

  private async running(): Promise<LanguageClient> {
    const client = await this.client;
    if (!client?.isRunning()) {
      throw new Error('The server is not running. Run "jglean: Restart the Server".');
    }
    return client;
  }

  private async start(): Promise<LanguageClient | undefined> {
    try {
      const client = new LanguageClient(
        "jglean",
        { command: findBinary(this.extensionPath), args: ["serve"] },
        {
          documentSelector: DOCUMENTS,
          initializationOptions: settings,
          outputChannel: this.log,
          middleware: this.middleware,
        },
      );
      client.registerFeature(LENSES);
      client.onNotification("jglean/tests", (news: TestNews) => {
        this.tested.fire(news);
      });
      client.onDidChangeState(({ newState }) => {
        if (newState === State.Stopped) {
          this.tested.fire({ watching: false });
        }
      });
      // A notification would hide under the bell, while the work waits for the answer.
      client.onRequest(ShowMessageRequest.type, async ({ message, actions = [] }) => {
        const items = actions.map((it) => ({ ...it, isCloseAffordance: it.title === "Cancel" }));
        const chosen = await vscode.window.showWarningMessage(message, { modal: true }, ...items);
        return chosen ? { title: chosen.title } : null;
      });
      await client.start();
      return client;
    } catch (error) {
      void offerSetting(error instanceof Error ? error.message : String(error));
      return undefined;
    }
  }
}

function paramsOf(name: CommandName, argument: object): ExecuteCommandParams {
  return { command: `jglean.${name}`, arguments: [argument] };
}

export function settings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration("jglean");
  const values = SETTINGS.map((key): [string, unknown] => [key, section.get(key)]);
  return { ...Object.fromEntries(values), trusted: vscode.workspace.isTrusted };
}

async function offerSetting(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(`jglean cannot start: ${problem}`, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", BINARY_SETTING);
  }
}
