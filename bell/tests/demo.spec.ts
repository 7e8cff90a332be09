import type { Locator } from "@playwright/test";
import { Bell } from "./support/bell.js";
import { expect, test } from "./support/test.js";

/** Where some of an element's text is laid out, whether or not it is cut off. */
function boxOf(element: Locator, text: string): Promise<DOMRect> {
  return element.evaluate(({ firstChild }, text) => {
    const range = new Range();
    const start = firstChild!.textContent!.indexOf(text);
    range.setStart(firstChild!, start);
    range.setEnd(firstChild!, start + text.length);
    return range.getBoundingClientRect().toJSON();
  }, text);
}

test("the demo's buttons send real events to two users", async ({ page }) => {
  const bell = new Bell(page);
  const press = (name: string) => page.getByRole("main").getByRole("button", { name }).click();
  await page.goto(process.env.DEMO_URL!);
  await expect(bell.button).toHaveCount(0);
  await page.getByRole("button", { name: "Connect" }).click();
  await expect(bell.badge).toHaveText("2");
  await bell.open();
  await expect(bell.row("Tidal Glass was claimed")).toContainText(/×12.*2h ago.*First \dh ago/);
  await expect(bell.row("Your export is ready").locator("time")).toHaveText(
    /Yesterday|24h ago|2d ago/,
  );

  await press("A followed user’s post");
  await expect(bell.badge).toHaveText("3");
  await press("A claim");
  await press("A runway warning");
  await expect(bell.badge).toHaveText("4");
  await bell.open();
  await expect(bell.row("Tidal Glass was claimed")).toContainText("×13");
  const warning = bell.rows.filter({ hasText: /Cycle runway · 1[23] days/ });
  const body = warning.locator("[part~=body]");
  await expect(body).toContainText(/^Storefront 1 runs dry around [^.]*\d[^.]*\./);

  // On a phone, the two lines that show have the project and the date.
  await page.setViewportSize({ width: 360, height: 740 });
  const [firstSentence] = (await body.textContent())!.split("\n");
  const shown = (await body.boundingBox())!;
  expect((await boxOf(body, firstSentence)).bottom).toBeLessThan(shown.y + shown.height + 2);

  // By keyboard, since a click is ignored while the rows are still moving.
  await bell.control("Show full text", warning).press("Enter");
  await expect(bell.control("Show less", warning)).toBeVisible();
  const [canister] = /^\S+-cai$/m.exec((await body.textContent())!)!;
  const { left, right, bottom } = await boxOf(body, canister);
  await page.mouse.move(left + 1, bottom - 8);
  await page.mouse.down();
  await page.mouse.move(right - 1, bottom - 8, { steps: 4 });
  await page.mouse.up();
  expect(await page.evaluate(() => String(getSelection()))).toBe(canister);

  await warning.getByRole("link").press("Enter");
  await expect(page.getByRole("main")).toContainText("/billing/storefront-1");

  await page.getByLabel("Test user").selectOption("Collector");
  await expect(bell.badge).toHaveText("1");
  await press("A flood");
  await expect(bell.badge).toHaveText("6");
  await bell.open();
  await expect(bell.control(/^\+\d+ more$/).first()).toBeVisible();
  await expect(bell.unreadTitles.last()).toHaveText("Harbour Studio posted new work");

  await page.getByRole("button", { name: "Disconnect" }).click();
  await expect(bell.button).toHaveCount(0);
});
