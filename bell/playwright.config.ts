import { defineConfig } from "@playwright/test";
import { findChromium } from "./tests/support/browsers.js";
import { producerIdentity } from "./tests/support/producer-identity.js";

export default defineConfig({
  // A test spends most of its time waiting for updates, and has a user of its own.
  workers: 4,
  fullyParallel: true,
  forbidOnly: !!process.env.CI,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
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
