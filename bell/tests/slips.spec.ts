// Clicks that land on something other than what was aimed at, and Undo.

import type { Locator } from "@playwright/test";
import type { Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

async function centreOf(target: Locator): Promise<[number, number]> {
  await target.scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await target.boundingBox())!;
  return [x + width / 2, y + height / 2];
}

async function doubleClick(bell: Bell, target: Locator): Promise<void> {
  const [x, y] = await centreOf(target);
  await bell.still();
  await stopTime(bell);
  await bell.page.mouse.click(x, y);
  await bell.page.waitForTimeout(150);
  await bell.page.mouse.click(x, y);
}

/** So that a busy machine cannot stretch a moment into a pause. */
function stopTime(bell: Bell): Promise<void> {
  return bell.page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });
}

test("a double click on Dismiss deletes one row", async ({ openWith, user }) => {
  const bell = await openWith(numbered(3));
  await doubleClick(bell, bell.control("Dismiss").first());
  await bell.press("Escape");
  await bell.saved();
  expect(await user.titles()).toEqual(["Row 2", "Row 1"]);
});

for (const [what, title, titles] of [
  ["a new row has just taken its place", "New", ["New", "Row 2", "Row 1"]],
  ["its row has just taken another event", "Row 2", ["Row 2", "Row 1"]],
] as const) {
  test(`a click on Dismiss is ignored if ${what}`, async ({ openWith, user }) => {
    const bell = await openWith(numbered(2));
    const aim = await centreOf(bell.control("Dismiss").first());
    await user.receive({ title });
    await bell.still();
    await stopTime(bell);
    await bell.refresh();
    await bell.page.mouse.click(...aim);
    expect(await bell.journal()).toEqual([]);
    await expect(bell.titles).toHaveText([...titles]);
  });
}

test("a double click on Unmute removes one mute", async ({ load, user }) => {
  for (const kind of ["a", "b"]) {
    await user.canister.mute({ kind: [kind], producer: [], subject_ref: [], actor: [] });
  }
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  await doubleClick(bell, bell.control("Unmute").first());
  await bell.saved();
  expect((await user.preferences()).mutes).toHaveLength(1);
});

test("a second click on Load more does not open the row that took its place", async ({
  openWith,
}) => {
  const bell = await openWith(numbered(4), { attributes: 'page-size="2"' });
  const aim = await centreOf(bell.control("Load more"));
  await bell.still();
  await stopTime(bell);
  await bell.page.mouse.click(...aim);
  await expect(bell.rows).toHaveCount(4);
  await bell.page.mouse.click(...aim);
  expect(await bell.unreadTitles.count()).toBe(4);
});

test("a double click on a menu's item does not reach the row beneath", async ({ openWith }) => {
  const bell = await openWith(numbered(4));
  await bell.click(bell.control("More options").first());
  await doubleClick(bell, bell.page.getByRole("menuitem", { name: "Mark as read" }));
  expect(await bell.unreadTitles.allTextContents()).toEqual(["Row 3", "Row 2", "Row 1"]);
});

test("a control that has not moved takes a click at once", async ({ openWith }) => {
  const bell = await openWith(numbered(3));
  await bell.still();
  await stopTime(bell);
  await bell.control("Dismiss", bell.row("Row 1")).click();
  await bell.control("Dismiss", bell.row("Row 3")).click();
  await expect(bell.titles).toHaveText(["Row 2"]);
});

test("Undo brings a dismissed row back; without it the row is deleted in a few seconds", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(2));
  await bell.dismiss("Row 2");
  await expect(bell.badge).toHaveText("1");
  await bell.click(bell.control("Undo"));
  await expect(bell.unreadTitles).toHaveText(["Row 2", "Row 1"]);
  await expect(bell.badge).toHaveText("2");
  await bell.saved();
  expect(network.take()).not.toContain("dismiss");

  await bell.dismiss("Row 2");
  await expect.poll(user.titles).toEqual(["Row 1"]);
  await expect(bell.control("Undo")).toHaveCount(0);
});
