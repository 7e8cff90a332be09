import type { Route } from "@playwright/test";
import { expect, numbered, test } from "./support/test.js";

const PANEL_CODE = "**/notify-panel*.js";

test("signed out, it draws nothing and calls nothing", async ({ load, network }) => {
  const bell = await load({ key: undefined });
  await bell.refresh();
  await expect(bell.page.locator("notify-bell *")).toHaveCount(0);
  await expect(bell.page.locator("notify-bell")).toBeHidden();
  expect(network.take()).toEqual([]);
});

test("the badge is absent at zero, a number up to 9, then 9+, from unread_count alone", async ({
  load,
  network,
  user,
}) => {
  const bell = await load();
  await bell.refresh();
  await expect(bell.button).toHaveAccessibleName("Notifications");
  await expect(bell.badge).toHaveCount(0);

  await user.receive(...numbered(9));
  await bell.refresh();
  await expect(bell.badge).toHaveText("9");

  await user.receive({ title: "Tenth" });
  await bell.refresh();
  await expect(bell.badge).toHaveText("9+");
  await expect(bell.button).toHaveAccessibleName("Notifications, 10 unread");
  expect(new Set(network.take())).toEqual(new Set(["unread_count"]));
  expect(await bell.counts()).toEqual([9, 10]);
});

test("a click toggles a 400 px panel below the bell, outside a top bar that clips", async ({
  load,
}) => {
  const bell = await load();
  await bell.open();
  await expect(bell.button).toHaveAttribute("aria-expanded", "true");
  await expect(bell.panel).toBeInViewport({ ratio: 1 });
  const [button, panel] = [(await bell.button.boundingBox())!, (await bell.panel.boundingBox())!];
  expect(panel.width).toBe(400);
  expect(panel.y - (button.y + button.height)).toBe(8);
  expect(panel.x + panel.width - (button.x + button.width)).toBe(8);

  await bell.button.click();
  await expect(bell.panel).toBeHidden();
  await expect
    .poll(() => bell.events())
    .toEqual([
      ["toggle", true],
      ["toggle", false],
    ]);

  await bell.open();
  await bell.page.getByRole("heading", { name: "App" }).click({ position: { x: 5, y: 5 } });
  await expect(bell.panel).toBeHidden();
});

test("the panel follows the bell when the page scrolls", async ({ load }) => {
  const bell = await load();
  await bell.open();
  const { y } = (await bell.panel.boundingBox())!;
  await bell.page.evaluate(() => scrollBy(0, 20));
  await expect.poll(async () => (await bell.panel.boundingBox())!.y).toBe(y - 20);
});

test("an app can open and close it", async ({ load }) => {
  const bell = await load();
  await bell.page.evaluate(() => (window.bell.open = true));
  await expect(bell.panel).toBeVisible();
  await bell.page.evaluate(() => (window.bell.open = !window.bell.open));
  await expect(bell.panel).toBeHidden();
});

test("it keeps working after it is moved in the page", async ({ load, user }) => {
  await user.receive({ title: "Still here" });
  const bell = await load();
  await bell.page.evaluate(() => document.querySelector("main")!.append(window.bell));
  await bell.open();
  await expect(bell.titles).toHaveText(["Still here"]);
  await expect(bell.panel).toBeInViewport({ ratio: 1 });
});

test("the badge does not wait for the panel's code, which comes when the page is idle", async ({
  context,
  load,
  user,
}) => {
  await user.receive({ title: "Row" });
  const asked = new Promise<Route>((resolve) => void context.route(PANEL_CODE, resolve));
  const bell = await load();
  await expect(bell.badge).toHaveText("1");
  const route = await asked;

  await bell.button.click();
  await route.continue();
  await expect(bell.titles).toHaveText(["Row"]);
  await expect(bell.panel).toBeFocused();
});

test("it says so if the panel's code cannot be loaded", async ({ context, load }) => {
  await context.route(PANEL_CODE, (route) => route.abort());
  const bell = await load();
  await bell.button.click();
  await expect(bell.panel).toBeVisible();
  const shown = await bell.panel.evaluate((panel) => getComputedStyle(panel, "::before").content);
  expect(shown).toContain("Try reloading the page");
  expect(await bell.events()).toContainEqual(["error", "offline"]);

  await context.unrouteAll();
  await bell.button.click();
  await bell.open();
});
