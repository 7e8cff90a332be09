import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";
import { producerIdentity } from "./tests/support/producer-identity.js";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.CHROMIUM_BIN ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error("No chromium on PATH. Install it, or name it in CHROMIUM_BIN.");
  return path;
}

export default defineConfig({
  workers: 1,
  forbidOnly: !!process.env.CI,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", testMatch: "*.ts" },
  ],
  use: {
    locale: "en-US",
    timezoneId: "Europe/Berlin",
    reducedMotion: "reduce",
    launchOptions: {
      executablePath: findChromium(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
      ],
    },
  },
  // Builds the bell and the wasm, runs the canisters, and leaves its address in DEMO_URL.
  webServer: {
    command: `../scripts/demo --page --producer ${producerIdentity.getPrincipal().toText()}`,
    wait: { stdout: /The bell is at (?<demo_url>\S+) / },
    timeout: 60 * 60_000,
  },
});
