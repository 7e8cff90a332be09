import { launch, type Browser, type ElementHandle, type Page } from "puppeteer-core";
import type { AppConfig } from "./app.js";
import { findFirefox } from "./browsers.js";
import type { Markup } from "./site.js";
import { test as base, expect } from "./test.js";

/** The bell on one page of Firefox. Selectors are CSS, inside its shadow root. */
export class FirefoxBell {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  texts(selector: string): Promise<string[]> {
    return this.page.evaluate(
      (selector) =>
        [...(window.bell?.shadowRoot?.querySelectorAll(selector) ?? [])].map(
          (it) => it.textContent,
        ),
      selector,
    );
  }

  expectTexts(selector: string, texts: unknown[]): Promise<void> {
    return expect.poll(() => this.texts(selector)).toEqual(texts);
  }

  /** As a reader does: once things have stopped moving. */
  async aim(selector: string): Promise<ElementHandle> {
    await expect.poll(() => this.texts(selector)).not.toEqual([]);
    await this.page.evaluate(() => window.stillness());
    return (await this.page.$(`notify-bell >>> ${selector}`))!;
  }

  async click(selector: string, count = 1): Promise<void> {
    await (await this.aim(selector)).click({ count });
  }

  async open(): Promise<void> {
    await this.click(".bell");
    await this.aim("[part~=list], [part~=empty]");
  }

  /** The label or the text of what has the focus. */
  readonly focused = (): Promise<string | undefined> =>
    this.page.evaluate(() => {
      const control = window.bell.shadowRoot!.activeElement;
      return control?.ariaLabel ?? (control?.querySelector(".title") ?? control)?.textContent;
    });

  saved(): Promise<void> {
    const entries = () => Object.keys(localStorage).filter((key) => key.startsWith("notify:"));
    return expect.poll(() => this.page.evaluate(entries)).toEqual([]);
  }
}

type Load = (options?: Markup & Partial<AppConfig>) => Promise<FirefoxBell>;

/** Playwright drives only its own build of Firefox; Puppeteer drives the one that people have. */
export const test = base.extend<{ loadInFirefox: Load }, { firefox: Browser }>({
  firefox: [
    async ({ headless }, use) => {
      const browser = await launch({
        browser: "firefox",
        executablePath: findFirefox(),
        headless,
        timeout: 120_000,
        env: { ...process.env, TZ: "Europe/Berlin" },
      });
      await use(browser);
      await browser.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  loadInFirefox: async ({ firefox, site, user }, use) => {
    const context = await firefox.createBrowserContext();
    const page = await context.newPage();
    const thrown: unknown[] = [];
    page.on("pageerror", (error) => thrown.push(error));
    await use(async (options = {}) => {
      site.markup = options;
      await page.evaluateOnNewDocument(
        (json) => (window.appConfig = JSON.parse(json)),
        JSON.stringify({ key: user.key, ...options }),
      );
      await page.goto(site.url);
      return new FirefoxBell(page);
    });
    await context.close();
    expect(thrown).toEqual([]);
  },
});
