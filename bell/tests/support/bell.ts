import { expect, type Locator, type Page } from "@playwright/test";

/** As the bell quotes a user's text. */
export const quoted = (text: string) => `“\u2068${text}\u2069”`;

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
  /** The messages at the foot that are not failures. */
  readonly notices: Locator;

  constructor(page: Page) {
    this.page = page;
    this.button = page.locator("[part~=button]");
    this.badge = page.locator("[part~=badge]");
    this.panel = page.getByRole("dialog");
    this.rows = this.panel.locator("[part~=row]");
    this.titles = this.rows.locator("[part~=title]");
    this.unreadTitles = this.panel.locator("[part~=row-unread] [part~=title]");
    this.alert = this.panel.getByRole("alert");
    this.notices = this.panel.locator("[role=status] > [part~=message]");
  }

  /** Opens the panel, and waits for its first page. */
  async open(): Promise<void> {
    await this.button.click();
    await expect(this.panel.locator("[part~=list], [part~=empty]")).toBeVisible();
  }

  /** As a reader does: once things have stopped moving. */
  async click(target: Locator, options?: Parameters<Locator["click"]>[0]): Promise<void> {
    await target.waitFor();
    await this.still();
    await this.page.evaluate(() => (window.hasAimed = true));
    await target.click(options);
  }

  still(): Promise<void> {
    return this.page.evaluate(() => window.stillness());
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The changes that wait in storage. */
  readonly journal = (): Promise<string[]> =>
    this.page.evaluate(() =>
      Object.entries(localStorage).flatMap(([key, entry]) =>
        key.startsWith("notify:") ? [entry] : [],
      ),
    );

  /** Waits until no change is under way. */
  saved(): Promise<void> {
    return expect.poll(this.journal).toEqual([]);
  }

  async openSettings(): Promise<void> {
    await this.click(this.control("Notification settings"));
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
    return this.click(this.control("Dismiss", this.row(title)));
  }

  /** Dismisses the row and sends the dismissal, as leaving the page does, with no wait for Undo. */
  async dismissNow(title: string): Promise<void> {
    await this.dismiss(title);
    await this.setHidden(false);
  }

  async choose(title: string, item: string | RegExp): Promise<void> {
    await this.click(this.control("More options", this.row(title)));
    await this.click(this.page.getByRole("menuitem", { name: item }));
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
