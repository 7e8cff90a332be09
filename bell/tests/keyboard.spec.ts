import { quoted, type Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

async function openByKeyboard(bell: Bell): Promise<void> {
  await bell.press("Tab");
  await expect(bell.button).toBeFocused();
  await bell.press("Enter");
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
    await bell.press("Tab");
    await expect(control).toBeFocused();
    await expect(control).toHaveCSS("opacity", "1");
    await expect(control).toHaveCSS("outline-style", "solid");
  }
  await bell.press("Tab");
  await expect(bell.page.getByRole("button", { name: "Account" })).toBeFocused();
  await expect(bell.panel).toBeHidden();

  await bell.press("Shift+Tab", "Space");
  await expect(bell.panel).toBeFocused();
  await bell.press("ArrowDown", "Escape");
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
    await bell.press(key);
    await expect(bell.main(focused)).toBeFocused();
  }
  await bell.press("Tab", "Enter");
  await expect(bell.panel).toContainText("You’re all caught up");
  await expect(bell.control("Undo")).toBeFocused();
  await bell.press("Escape");
  await expect.poll(user.titles).toEqual([]);
});

test("the focus stays on a row that coalesces to the top, and goes to a new page's first row", async ({
  load,
  user,
}) => {
  await user.receive(...numbered(5));
  const bell = await load({ attributes: 'page-size="3"' });
  await openByKeyboard(bell);
  await bell.press("End");
  await user.receive({ title: "Row 3" });
  await bell.refresh();
  await expect(bell.titles.first()).toHaveText("Row 3");
  await expect(bell.main("Row 3")).toBeFocused();

  await bell.press("End", "Tab", "Tab", "Tab", "Enter");
  await expect(bell.main("Row 2")).toBeFocused();
});

test("Enter follows a link", async ({ load, user }) => {
  await user.receive({ title: "Row", link: "/app/target" });
  const bell = await load();
  await openByKeyboard(bell);
  await bell.press("ArrowDown", "Enter");
  await expect(bell.page).toHaveURL(/\/app\/target$/);
  await expect.poll(user.unread).toBe(0);
});

test("a row's menu takes the arrows, and Escape closes it alone", async ({ load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  const items = bell.page.getByRole("menuitem");
  await openByKeyboard(bell);
  await bell.press("ArrowDown", "Tab", "Tab", "Enter");
  await expect(items.first()).toBeFocused();
  await bell.press("Delete", "End");
  await expect(items.last()).toBeFocused();
  await bell.press("Escape");
  await expect(items).toHaveCount(0);
  await expect(bell.control("More options")).toBeFocused();

  await bell.press("Enter");
  await expect(items.first()).toBeFocused();
  await bell.press("ArrowDown", "Enter");
  await expect(bell.control("More options")).toBeFocused();
  await bell.press("Tab", "Enter");
  await expect(bell.control("Undo")).toHaveCount(0);
  await expect(bell.control("More options")).toBeFocused();
});

test("a menu that is closed and opened again at once takes the focus", async ({ load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  const first = bell.page.getByRole("menuitem").first();
  await openByKeyboard(bell);
  await bell.press("ArrowDown", "Tab", "Tab", "Enter");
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
  await bell.press("Tab", "Tab", "Enter");
  await expect(bell.control("Back")).toBeFocused();
  await expect(bell.panel.getByRole("switch")).toBeVisible();
  await bell.press("Tab", "Space", "Tab", "ArrowUp", "Enter");
  await expect.poll(async () => (await user.preferences()).quiet_hours[0]?.start).toBe("23:00");

  await bell.press("Shift+Tab", "Shift+Tab", "Enter");
  await expect(bell.control("Notification settings")).toBeFocused();
  await expect(bell.titles).toHaveText(["Row"]);
});

test("a dismissal is announced, and Ctrl+Z undoes it and returns to the row", async ({
  load,
  user,
}) => {
  await user.receive(...numbered(2));
  const bell = await load();
  await openByKeyboard(bell);
  await bell.press("ArrowDown", "Delete");
  await expect(bell.panel.getByRole("status")).toContainText(`Dismissed ${quoted("Row 2")}`);
  await bell.press("Control+z");
  await expect(bell.main("Row 2")).toBeFocused();
  await bell.saved();
  expect(await user.titles()).toEqual(["Row 2", "Row 1"]);
});

test("after Unmute the focus is on the next mute, and at last on Undo", async ({ load, user }) => {
  for (const kind of ["a", "b"]) {
    await user.canister.mute({ kind: [kind], producer: [], subject_ref: [], actor: [] });
  }
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  await bell.control("Unmute").first().press("Enter");
  await expect(bell.control("Unmute")).toBeFocused();
  await bell.press("Enter");
  await expect(bell.control("Undo")).toBeFocused();
  await bell.press("Enter");
  await expect(bell.control("Unmute")).toBeFocused();
  await bell.saved();
  expect((await user.preferences()).mutes.map(({ kind }) => kind)).toEqual([["b"]]);
});

test("after Try again the focus is on the first row", async ({ load, network, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  network.drop("page");
  await bell.button.click();
  for (let round = 0; round < 2; round++) {
    // First in place of the list, and then above it.
    await bell.control("Try again").focus();
    network.heal();
    await bell.press("Enter");
    await expect(bell.main("Row")).toBeFocused();
    network.drop("page");
    await bell.refresh();
  }
});

test("Tab and Shift+Tab leave no menu or panel open behind them", async ({ load, user }) => {
  await user.receive(...numbered(2));
  const bell = await load();
  const items = bell.page.getByRole("menuitem");
  await bell.open();
  for (const [key, next] of [
    ["Shift+Tab", bell.control("More options").first()],
    ["Tab", bell.main("Row 1")],
  ] as const) {
    await bell.control("More options").first().press("Enter");
    await expect(items.first()).toBeFocused();
    await bell.press(key);
    await expect(items).toHaveCount(0);
    await expect(next).toBeFocused();
  }

  await bell.page.evaluate(() => window.bell.before(document.createElement("input")));
  await bell.control("Mark all read").focus();
  await bell.press("Shift+Tab", "Shift+Tab");
  await expect(bell.page.getByRole("textbox")).toBeFocused();
  await expect(bell.panel).toBeHidden();
});

test("the page hears only the keys that the bell has no use for", async ({ load, user }) => {
  await user.receive(...numbered(2));
  await user.canister.set_quiet_hours([{ start: "22:00", end: "07:00", zone: "UTC" }]);
  const bell = await load();
  await bell.button.focus();
  await bell.page.evaluate(() => {
    for (const type of ["keydown", "keyup"] as const) {
      document.addEventListener(type, ({ key }) => window.events.push([type, key]));
    }
  });
  await bell.press("Enter");
  await expect(bell.rows).toHaveCount(2);
  await bell.press("ArrowDown", "Delete", "Space", "Home", "j");
  await bell.openSettings();
  await bell.panel.getByLabel("Time zone").press("k");
  await bell.press("Escape");
  await expect(bell.panel).toBeHidden();
  await bell.press("Escape");
  const heard = (await bell.events()).filter(([name]) => name.startsWith("key"));
  expect(heard.join(" ")).toBe("keydown,j keyup,j keydown,Escape keyup,Escape");
});
