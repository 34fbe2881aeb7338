// The report's pane, and the way from a finding to its source.

import * as vscode from "vscode";

import type { Output, Place, Trace } from "./protocol";
import type { Server } from "./server";

export const OPEN_PLACE = "jglean.ui.openPlace";
export const VALUE_SCHEME = "jglean-value";

/** The server escapes all other text, so only its own links look like this. */
const LINK = /<a data-path="([^"]*)" data-line=(\d+)/g;
const ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
};

export interface PlaceInTrace extends Place {
  /** With this, the line is as the trace has it, and may have moved since. */
  traceId?: number;
}

export class Report {
  private shown?: { panel: vscode.WebviewPanel; trace: Trace };

  constructor(private readonly server: Server) {}

  async show(trace: Trace, title: string): Promise<void> {
    const panel = await this.fill(trace);
    panel.title = title;
    panel.reveal(undefined, true);
  }

  /** A report whose trace is gone gives way to that of a newer run of its test, or else closes. */
  async follow(loaded: Trace[]): Promise<void> {
    const { shown } = this;
    if (!shown || loaded.some(({ id }) => id === shown.trace.id)) {
      return;
    }
    const newer = loaded.find((it) => it.explanation && !it.path && it.test === shown.trace.test);
    if (newer && !shown.trace.path) {
      await this.fill(newer);
    } else {
      shown.panel.dispose();
    }
  }

  private async fill(trace: Trace): Promise<vscode.WebviewPanel> {
    const traceId = trace.id;
    const html = await this.server.execute("renderReport", { id: traceId });
    const panel = this.shown?.panel ?? this.newPanel();
    panel.webview.html = html.replace(LINK, (_, escaped: string, line: string) => {
      const path = escaped.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
      const place: PlaceInTrace = { traceId, path, line: Number(line) };
      return `<a href="command:${OPEN_PLACE}?${encodeURIComponent(JSON.stringify([place]))}"`;
    });
    this.shown = { panel, trace };
    return panel;
  }

  /** Opens the source beside the report, never over it. */
  async open({ traceId, path, line, column }: PlaceInTrace): Promise<void> {
    if (!path || !line) {
      return;
    }
    const now = traceId
      ? await this.server.execute("locate", { id: traceId, path, line })
      : { path, line };
    const start = new vscode.Position(now.line - 1, (column ?? 1) - 1);
    await vscode.window.showTextDocument(vscode.Uri.file(now.path), {
      selection: new vscode.Range(start, start),
      viewColumn: this.sourceColumn(),
    });
  }

  async compare({ expected, value }: Output): Promise<void> {
    const side = (path: string, text?: string | null): vscode.Uri =>
      vscode.Uri.from({ scheme: VALUE_SCHEME, path, query: text ?? "" });
    const sides = [side("/expected", expected), side("/actual", value)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, "Expected ↔ Actual", {
      viewColumn: this.sourceColumn(),
    });
  }

  private sourceColumn(): vscode.ViewColumn {
    const { One, Two } = vscode.ViewColumn;
    return this.shown?.panel.viewColumn === One ? Two : One;
  }

  private newPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "jglean.report",
      "jglean",
      { viewColumn: vscode.ViewColumn.Two, preserveFocus: true },
      { localResourceRoots: [], enableFindWidget: true, enableCommandUris: [OPEN_PLACE] },
    );
    panel.onDidDispose(() => (this.shown = undefined));
    return panel;
  }
}
