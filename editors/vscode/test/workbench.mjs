// A real VS Code (code-server) with jglean.vsix installed, driven through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);
const extension = resolve(import.meta.dirname, "..");
const cases = resolve(extension, "..", "..", "tests", "cases", "traces");

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: false },
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};

function program(name) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  return candidates.find(existsSync) ?? fail(`${name} is not on PATH`);
}

function fail(message) {
  throw new Error(message);
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Repeats `step` until it no longer throws. */
export async function eventually(step) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(250);
    }
  }
}

export class Workbench {
  home = mkdtempSync(join(tmpdir(), "jglean-vscode-"));
  sample = join(this.home, "sample");
  project = join(this.sample, "buggy");

  constructor(sample) {
    cpSync(join(cases, sample), this.sample, { recursive: true });
  }

  async start({ trusted }) {
    const data = join(this.home, "data");
    write(join(data, "User", "settings.json"), JSON.stringify(QUIET_SETTINGS));
    const codeServer = process.env.CODE_SERVER ?? program("code-server");
    // Extensions activate only under the Node.js that comes with code-server.
    const PATH = dirname(codeServer) + delimiter + process.env.PATH;
    const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}" };
    const folders = [
      "--extensions-dir",
      join(data, "extensions"),
      "--user-data-dir",
      data,
      "--config",
      join(this.home, "config.yaml"),
    ];
    execFileSync(codeServer, [...folders, "--install-extension", join(extension, "jglean.vsix")], {
      env,
    });

    const flags = [
      "--bind-addr",
      "127.0.0.1:0",
      "--auth",
      "none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    if (trusted) flags.push("--disable-workspace-trust");
    this.server = spawn(codeServer, [...folders, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    // An interrupted run must not leave it behind.
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => this.stop().finally(() => process.exit(1)));
    }
    const address = await new Promise((found, failed) => {
      this.server.on("exit", () => failed(new Error("code-server ended")));
      createInterface(this.server.stdout).on("line", (line) => {
        const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
        if (url) found(url);
      });
    });

    this.browser = await chromium.launch({
      executablePath: program("chromium"),
      args: ["--disable-quic"],
    });
    this.page = await this.browser.newPage({
      viewport: { width: 1720, height: 860 },
      colorScheme: "dark",
    });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.project)}`);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  /** Chooses from the open context menu, which ignores clicks for a moment. */
  async menuItem(title) {
    const item = this.page.getByRole("menuitem", { name: title });
    await item.hover();
    await sleep(300);
    await item.click();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      // The whole group: code-server leaves its extension host running otherwise.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Saves a picture if SCREENSHOTS names a folder. */
  async screenshot(name) {
    if (!process.env.SCREENSHOTS) return;
    await sleep(1500);
    await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  find(selector, text) {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  /** Types into the quick input, and picks the row with that label. */
  async quickOpen(typed, label) {
    const soon = { timeout: 10_000 };
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, soon);
      await this.find(".quick-input-list .monaco-list-row", label).waitFor(soon);
    });
    await this.pick(label);
  }

  async pick(label, options) {
    const row = this.page.locator(".quick-input-list .monaco-list-row");
    await row.getByText(label, { exact: true }).first().click(options);
  }

  async command(title) {
    await this.quickOpen(`>${title}`, title);
  }

  /** Picks from one list after another, and starts again if a view that opens takes the focus. */
  async commandWithChoices(title, ...labels) {
    const soon = { timeout: 3000 };
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, soon);
      for (const label of [title, ...labels]) await this.pick(label, soon);
    });
  }

  async theme(name) {
    await this.command("Preferences: Color Theme");
    await this.find(".quick-input-list .monaco-list-row", "Dark Modern").waitFor();
    await this.page.locator(".quick-input-box input").fill(name);
    await this.pick(name);
  }

  async open(name, line = 1, column = 1) {
    await this.quickOpen(`${name}:${line}:${column}`, name);
    await this.find(".editor-group-container.active .tab.active", name).waitFor();
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  /** Answers the file dialog that has this title. */
  async browse(title, path) {
    const dialog = this.find(".quick-input-title", title);
    await dialog.waitFor();
    await this.find(".quick-input-list .monaco-list-row", "..").waitFor();
    // The dialog rewrites its input while it lists a folder.
    await eventually(async () => {
      if (!(await dialog.isVisible())) return;
      await this.page.locator(".quick-input-box input").fill(path, { timeout: 5000 });
      await sleep(1000);
      await this.page.keyboard.press("Enter");
      await dialog.waitFor({ state: "hidden", timeout: 10_000 });
    });
  }

  row(text) {
    return this.find(".sidebar .monaco-list-row", text);
  }

  report() {
    return this.page
      .frameLocator("iframe.webview")
      .last()
      .frameLocator("#active-frame")
      .locator("body");
  }
}
