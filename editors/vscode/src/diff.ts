// "Find What My Change Altered". The server marks each cause, and offers its replay as a lens.

import * as vscode from "vscode";

import { withoutIcons } from "./messages";
import { choose, readyToRun } from "./prompts";
import type { Difference, Place } from "./protocol";
import type { Server } from "./server";

export async function findDifferences(server: Server, against?: string): Promise<void> {
  await readyToRun();
  const file = vscode.window.activeTextEditor?.document.uri;
  const uri = file?.scheme === "file" ? file.toString() : undefined;
  const { differences, unreached } = await server.executeWithProgress(
    "Finding what has changed",
    "diff",
    { uri, against },
  );
  const choices = [
    ...differences.map(choiceOf),
    ...unreached.map((change) => ({
      label: withoutIcons(`No call ran this: ${change.message}`),
      value: change,
    })),
  ];
  if (choices.length > 0) {
    await open(await choose<Place | null>("What your change altered", choices));
  }
}

function choiceOf({ call, before, after, cause }: Difference) {
  return {
    label: withoutIcons(call.replaceAll("\n", " ")),
    description: withoutIcons(`before ${before}, now ${after}`),
    detail: withoutIcons(cause?.message ?? "Its cause was not found"),
    value: cause,
  };
}

async function open(place: Place | null): Promise<void> {
  if (place?.path && place.line) {
    const selection = new vscode.Range(place.line - 1, 0, place.line - 1, 0);
    await vscode.window.showTextDocument(vscode.Uri.file(place.path), { selection });
  }
}
