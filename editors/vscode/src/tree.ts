// What the two side views share.

import * as vscode from "vscode";

import { withoutIcons } from "./messages";
import type { Place } from "./protocol";

type Children = () => Row[] | Promise<Row[]>;

export class Row extends vscode.TreeItem {
  children?: Children;

  constructor(label: string, description: string, icon: string, color?: string) {
    super(withoutIcons(label));
    this.description = withoutIcons(description);
    this.iconPath = new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined);
  }

  holding(children: Children, state = vscode.TreeItemCollapsibleState.Collapsed): this {
    this.children = children;
    this.collapsibleState = state;
    return this;
  }

  /** Makes a click go to the source. */
  at({ path, line, column }: Place): this {
    if (path && line) {
      const start = new vscode.Position(line - 1, (column ?? 1) - 1);
      const selection = new vscode.Range(start, start);
      const target = [vscode.Uri.file(path), { selection }];
      this.command = { command: "vscode.open", title: "Go to Source", arguments: target };
      this.tooltip = `${vscode.workspace.asRelativePath(path)}:${line}`;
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
