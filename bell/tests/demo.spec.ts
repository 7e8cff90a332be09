import { Bell } from "./support/bell.js";
import { expect, test } from "./support/test.js";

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
  await expect(bell.row("Cycle runway · 14 days")).toContainText("Storefront 1");
  // The new row has only just pushed the others down.
  await page.waitForTimeout(600);
  await bell.main("Cycle runway · 14 days").click();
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
