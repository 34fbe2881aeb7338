// Builds jglean.vsix for this platform, with the server inside.
//
//   npm run package                       builds the server with cargo
//   npm run package -- --binary FILE      takes one that is already built

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const extension = resolve(import.meta.dirname, "..");
const repository = resolve(extension, "..", "..");
const dist = join(extension, "dist");

/** @returns {string} the path of the binary, wherever cargo is set to put it */
function buildServer() {
  const messages = execFileSync(
    "cargo",
    ["build", "--release", "--locked", "--message-format=json-render-diagnostics"],
    {
      cwd: repository,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
      maxBuffer: Infinity,
    },
  );
  const executables = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).executable);
  return executables.filter(Boolean).at(-1);
}

const { values } = parseArgs({ options: { binary: { type: "string" } } });
const server = values.binary ?? buildServer();

rmSync(dist, { recursive: true, force: true });
await build({
  entryPoints: [join(extension, "src", "extension.ts")],
  outdir: dist,
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
copyFileSync(server, join(dist, process.platform === "win32" ? "jglean.exe" : "jglean"));
copyFileSync(join(repository, "LICENSE"), join(extension, "LICENSE"));
await createVSIX({
  cwd: extension,
  packagePath: join(extension, "jglean.vsix"),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
