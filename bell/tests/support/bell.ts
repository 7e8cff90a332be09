import { expect, type Locator, type Page } from "@playwright/test";

/** The bell on one page, as its user meets it. */
export class Bell {
  readonly page: Page;
  readonly button: Locator;
  readonly badge: Locator;
  readonly panel: Locator;
  readonly rows: Locator;
  readonly titles: Locator;
  readonly unreadTitles: Locator;
  readonly alert: Locator;

  constructor(page: Page) {
    this.page = page;
    this.button = page.locator("[part~=button]");
    this.badge = page.locator("[part~=badge]");
    this.panel = page.getByRole("dialog");
    this.rows = this.panel.locator("[part~=row]");
    this.titles = this.rows.locator("[part~=title]");
    this.unreadTitles = this.panel.locator("[part~=row-unread] [part~=title]");
    this.alert = this.panel.getByRole("alert");
  }

  /** Opens the panel, and waits for its first page. */
  async open(): Promise<void> {
    await this.button.click();
    await expect(this.panel.locator("[part~=list], [part~=empty]")).toBeVisible();
  }

  async openSettings(): Promise<void> {
    await this.control("Notification settings").click();
    await expect(this.panel.getByRole("switch")).toBeVisible();
  }

  control(name: string | RegExp, within = this.panel): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  filter(name: "All" | "Unread"): Locator {
    return this.panel.getByRole("group").getByRole("button", { name });
  }

  row(title: string): Locator {
    return this.rows.filter({ has: this.page.getByText(title, { exact: true }) });
  }

  /** The row's link, or its button if it has no link. */
  main(title: string): Locator {
    return this.row(title).locator("> :first-child");
  }

  dismiss(title: string): Promise<void> {
    return this.control("Dismiss", this.row(title)).click();
  }

  async choose(title: string, item: string | RegExp): Promise<void> {
    await this.control("More options", this.row(title)).click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  /** Resolves when the read has ended. */
  refresh(): Promise<void> {
    return this.page.evaluate(() => window.bell.refresh());
  }

  events(): Promise<[string, unknown][]> {
    return this.page.evaluate(() => window.events);
  }

  /** Every count that the bell has shown. */
  async counts(): Promise<unknown[]> {
    return (await this.events()).filter(([name]) => name === "unread").map(([, count]) => count);
  }

  /** A headless page is never hidden, so this plays the browser's part. */
  setHidden(hidden: boolean): Promise<void> {
    return this.page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  }
}
