import type { Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

async function press(bell: Bell, ...keys: string[]): Promise<void> {
  for (const key of keys) await bell.page.keyboard.press(key);
}

async function openByKeyboard(bell: Bell): Promise<void> {
  await press(bell, "Tab");
  await expect(bell.button).toBeFocused();
  await press(bell, "Enter");
  await expect(bell.panel).toBeFocused();
  await expect(bell.rows.first()).toBeVisible();
}

test("Tab walks the panel in order and leaves it; Escape returns to the bell", async ({
  load,
  user,
}) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  await openByKeyboard(bell);
  for (const control of [
    bell.control("Mark all read"),
    bell.control("Notification settings"),
    bell.filter("All"),
    bell.filter("Unread"),
    bell.main("Row"),
    bell.control("Dismiss"),
    bell.control("More options"),
  ]) {
    await press(bell, "Tab");
    await expect(control).toBeFocused();
    await expect(control).toHaveCSS("opacity", "1");
    await expect(control).toHaveCSS("outline-style", "solid");
  }
  await press(bell, "Tab");
  await expect(bell.page.getByRole("button", { name: "Account" })).toBeFocused();
  await expect(bell.panel).toBeHidden();

  await press(bell, "Shift+Tab", "Space");
  await expect(bell.panel).toBeFocused();
  await press(bell, "ArrowDown", "Escape");
  await expect(bell.panel).toBeHidden();
  await expect(bell.button).toBeFocused();
});

test("arrows move among rows, Delete dismisses, and the focus is never lost", async ({
  load,
  user,
}) => {
  await user.receive(...numbered(3));
  const bell = await load();
  await openByKeyboard(bell);
  for (const [key, focused] of [
    ["ArrowDown", "Row 3"],
    ["End", "Row 1"],
    ["Home", "Row 3"],
    ["ArrowDown", "Row 2"],
    ["Delete", "Row 1"],
    ["ArrowUp", "Row 3"],
    ["End", "Row 1"],
    ["Delete", "Row 3"],
  ]) {
    await press(bell, key);
    await expect(bell.main(focused)).toBeFocused();
  }
  await press(bell, "Tab", "Enter");
  await expect(bell.panel).toContainText("You’re all caught up");
  await expect(bell.panel).toBeFocused();
  await expect.poll(user.titles).toEqual([]);
});

test("the focus stays on a row that coalesces to the top, and goes to a new page's first row", async ({
  load,
  user,
}) => {
  await user.receive(...numbered(5));
  const bell = await load({ attributes: 'page-size="3"' });
  await openByKeyboard(bell);
  await press(bell, "End");
  await user.receive({ title: "Row 3" });
  await bell.refresh();
  await expect(bell.titles.first()).toHaveText("Row 3");
  await expect(bell.main("Row 3")).toBeFocused();

  await press(bell, "End", "Tab", "Tab", "Tab", "Enter");
  await expect(bell.main("Row 2")).toBeFocused();
});

test("Enter follows a link", async ({ load, user }) => {
  await user.receive({ title: "Row", link: "/app/target" });
  const bell = await load();
  await openByKeyboard(bell);
  await press(bell, "ArrowDown", "Enter");
  await expect(bell.page).toHaveURL(/\/app\/target$/);
  await expect.poll(user.unread).toBe(0);
});

test("a row's menu takes the arrows, and Escape closes it alone", async ({ load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  const items = bell.page.getByRole("menuitem");
  await openByKeyboard(bell);
  await press(bell, "ArrowDown", "Tab", "Tab", "Enter");
  await expect(items.first()).toBeFocused();
  await press(bell, "Delete", "End");
  await expect(items.last()).toBeFocused();
  await press(bell, "Escape");
  await expect(items).toHaveCount(0);
  await expect(bell.control("More options")).toBeFocused();

  await press(bell, "Enter");
  await expect(items.first()).toBeFocused();
  await press(bell, "ArrowDown", "Enter");
  await expect(bell.control("More options")).toBeFocused();
  await press(bell, "Tab", "Enter");
  await expect(bell.control("Undo")).toHaveCount(0);
  await expect(bell.panel).toBeFocused();
});

test("a menu that is closed and opened again at once takes the focus", async ({ load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  const first = bell.page.getByRole("menuitem").first();
  await openByKeyboard(bell);
  await press(bell, "ArrowDown", "Tab", "Tab", "Enter");
  await expect(first).toBeFocused();
  // Within one task, so that the browser reports the two changes as one.
  await bell.page.getByRole("menu").evaluate(async (menu: HTMLElement) => {
    menu.hidePopover();
    await Promise.resolve();
    menu.showPopover();
  });
  await expect(first).toBeFocused({ timeout: 5000 });
});

test("settings work by keyboard", async ({ load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  await openByKeyboard(bell);
  await press(bell, "Tab", "Tab", "Enter");
  await expect(bell.control("Back")).toBeFocused();
  await expect(bell.panel.getByRole("switch")).toBeVisible();
  await press(bell, "Tab", "Space", "Tab", "ArrowUp", "Enter");
  await expect.poll(async () => (await user.preferences()).quiet_hours[0]?.start).toBe("23:00");

  await press(bell, "Shift+Tab", "Shift+Tab", "Enter");
  await expect(bell.control("Notification settings")).toBeFocused();
  await expect(bell.titles).toHaveText(["Row"]);
});
