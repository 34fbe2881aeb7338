// What the two side views share.

import * as vscode from "vscode";

import { withoutIcons } from "./messages";
import type { Place } from "./protocol";
import { OPEN_PLACE, type PlaceInTrace } from "./report";

type Children = () => Row[] | Promise<Row[]>;

export class Row extends vscode.TreeItem {
  children?: Children;
  private readonly text: string;

  constructor(label: string, description: string, icon: string, color?: string) {
    super(withoutIcons(label));
    this.text = `${label}\n${description}`;
    this.description = withoutIcons(description);
    this.iconPath = new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined);
  }

  holding(children: Children, state = vscode.TreeItemCollapsibleState.Collapsed): this {
    this.children = children;
    this.collapsibleState = state;
    return this;
  }

  /** Makes a click go to the source. */
  at({ path, line, column }: Place, traceId?: number): this {
    if (path && line) {
      const place: PlaceInTrace = { traceId, path, line, column };
      this.command = { command: OPEN_PLACE, title: "Go to Source", arguments: [place] };
      this.tooltip = `${this.text}\n${vscode.workspace.asRelativePath(path)}:${line}`;
    }
    return this;
  }
}

export class Tree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private timer?: NodeJS.Timeout;

  constructor(private readonly roots: Children) {}

  /** Refreshes once the calls have paused for `delay` milliseconds. */
  refresh(delay = 0): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.changed.fire(undefined);
    }, delay);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] | Promise<Row[]> {
    return row ? (row.children?.() ?? []) : this.roots();
  }
}
