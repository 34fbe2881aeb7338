// The Literals view and the export commands.

import * as vscode from "vscode";

import type { ArgumentOf, JavaClass, Literal, ResultOf, Selection } from "./protocol";
import type { Server } from "./server";
import { Row, Tree } from "./tree";

class ClassRow extends Row {
  override contextValue = "jglean.class";

  constructor(readonly javaClass: JavaClass) {
    const dot = javaClass.name.lastIndexOf(".");
    super(javaClass.name.slice(dot + 1), javaClass.name.slice(0, Math.max(dot, 0)), "symbol-class");
    this.at(javaClass);
  }
}

/** `target` comes from a menu. The palette gives none, and means the active file. */
export function selectionOf(target: unknown): Selection {
  if (target instanceof ClassRow) {
    return { classes: [target.javaClass.name] };
  }
  const uri = target instanceof vscode.Uri ? target : vscode.window.activeTextEditor?.document.uri;
  if (!uri) {
    throw new Error("Open a Java file first.");
  }
  return { uri: uri.toString() };
}

export class Literals {
  readonly tree = new Tree(() => this.classRows());

  constructor(private readonly server: Server) {}

  async exportClass(target: unknown): Promise<void> {
    await this.export(selectionOf(target));
  }

  async export(selection: ArgumentOf<"exportLiterals">): Promise<ResultOf<"exportLiterals">> {
    const written = await this.server.execute("exportLiterals", selection);
    const beside = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true };
    const { document } = await vscode.window.showTextDocument(
      vscode.Uri.file(written.path),
      beside,
    );
    // The user has agreed to lose these edits, and saving them would undo the export.
    if (document.isDirty) {
      await vscode.window.showTextDocument(document, beside.viewColumn);
      await vscode.commands.executeCommand("workbench.action.files.revert");
    }
    return written;
  }

  private async classRows(): Promise<Row[]> {
    if (!(await this.server.isRunning())) {
      return [];
    }
    const classes = await this.server.execute("listClasses", {});
    return classes.map((found) => new ClassRow(found).holding(() => this.originRows(found.name)));
  }

  private async originRows(className: string): Promise<Row[]> {
    const { classes } = await this.server.execute("listLiterals", { classes: [className] });
    const byOrigin = new Map<string, Literal[]>();
    for (const literal of classes.flatMap(({ literals }) => literals)) {
      const group = byOrigin.get(literal.origin) ?? [];
      group.push(literal);
      byOrigin.set(literal.origin, group);
    }
    return [...byOrigin].map(([origin, literals]) =>
      new Row(origin, String(literals.length), "symbol-enum").holding(() =>
        literals.map(literalRow),
      ),
    );
  }
}

function literalRow(literal: Literal): Row {
  if (literal.type === "char") {
    const glyph = JSON.stringify(String.fromCharCode(parseInt(literal.value, 16))).slice(1, -1);
    return new Row(`'${glyph}'`, `char ${literal.value}`, "symbol-key").at(literal);
  }
  const icon = literal.type === "String" ? "symbol-string" : "symbol-number";
  return new Row(literal.value, literal.type, icon).at(literal);
}
