// The bell's size, first paint and calls, in Chromium against the shipped wasm on loopback.

import type { Page } from "@playwright/test";
import { takeOverTimers } from "../tests/support/clock.js";
import { BUNDLES, gzippedBytes } from "../tests/support/size.js";
import { expect, numbered, test } from "../tests/support/test.js";

const LOADS = 7;
const IDLE_MINUTES = 3;

type Value = { millis: number } | { count: number } | { bytes: number };

function report(name: string, value: Value): Promise<void> {
  return test.info().attach(name, { contentType: "application/json", body: JSON.stringify(value) });
}

/** Marks the frame that first holds each part, and the click that opens the panel. */
function markFirstFrames(): void {
  const waiting = new Set(["button", "badge", "row"]);
  const look = () => {
    const root = document.querySelector("notify-bell")?.shadowRoot;
    for (const part of waiting) {
      if (!root?.querySelector(`[part~=${part}]`)) continue;
      performance.mark(part);
      waiting.delete(part);
    }
    if (waiting.size > 0) requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
  addEventListener("click", () => performance.mark("click"));
}

async function markedAt(page: Page, name: string): Promise<number> {
  const mark = await page.waitForFunction(
    (name) => performance.getEntriesByName(name)[0]?.startTime,
    name,
  );
  return mark.jsonValue();
}

test.beforeEach(({ user }) => user.receive(...numbered(50)));

test("size", async () => {
  for (const file of [...BUNDLES, "inbox.js"]) {
    await report(`${file}, gzipped, without agent-js`, { bytes: gzippedBytes(file) });
  }
});

test("first paint", async ({ context, load }) => {
  test.slow();
  await context.addInitScript(markFirstFrames);
  const samples = new Map<string, number[]>();
  const sample = (name: string, millis: number) =>
    samples.set(name, [...(samples.get(name) ?? []), millis]);

  for (let round = 0; round < LOADS; round++) {
    const { page, button } = await load();
    sample("navigation to the bell", await markedAt(page, "button"));
    sample("navigation to the badge, first visit", await markedAt(page, "badge"));
    // agent-js has now checked the subnet's keys, and keeps them for five minutes.
    await page.reload();
    sample("navigation to the badge, next page", await markedAt(page, "badge"));
    await button.click();
    sample("click to 20 rows", (await markedAt(page, "row")) - (await markedAt(page, "click")));

    const browser = await context.newCDPSession(page);
    await browser.send("Storage.clearDataForOrigin", {
      origin: new URL(page.url()).origin,
      storageTypes: "all",
    });
    await page.close();
  }
  for (const [name, millis] of samples) {
    const median = millis.sort((a, b) => a - b)[LOADS >> 1];
    await report(`${name} (median of ${LOADS})`, { millis: Math.round(median) });
  }
});

test("calls", async ({ context, load, network }) => {
  await takeOverTimers(context);
  const settle = () => new Promise((resolve) => setTimeout(resolve, 1000));
  const count = async (name: string, minutes = 0) => {
    await settle();
    for (let minute = 0; minute < minutes; minute++) {
      await context.clock.runFor(60_000);
      await settle();
    }
    await report(name, { count: network.take().length / Math.max(minutes, 1) });
  };

  const bell = await load();
  await expect(bell.badge).toBeVisible();
  await count("canister calls on load");
  await count("canister calls in an idle minute", IDLE_MINUTES);
  await bell.open();
  await count("canister calls on opening");
  await bell.control("Load more").click();
  await expect(bell.rows).toHaveCount(40);
  await count("canister calls for Load more");
  // The bell ignores a click on what has only just moved.
  await context.clock.runFor(1000);
  await bell.main("Row 50").click();
  await expect.poll(() => network.argsOf("page")).not.toEqual([]);
  await count("canister calls for marking a row");
  await bell.setHidden(true);
  await count("canister calls in a hidden minute", IDLE_MINUTES);
});
