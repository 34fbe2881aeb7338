// "Generate tests".

import { selectionOf } from "./literals";
import { readyToRun } from "./prompts";
import type { ArgumentOf } from "./protocol";
import type { Server } from "./server";

/** The server reports the coverage, and opens the file. */
export async function generate(server: Server, what: ArgumentOf<"generateTests">): Promise<void> {
  await readyToRun();
  await server.executeWithProgress("Generating tests", "generateTests", what);
}

export function generateFor(server: Server, target: unknown): Promise<void> {
  return generate(server, selectionOf(target));
}
