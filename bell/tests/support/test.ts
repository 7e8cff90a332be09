import { test as base, expect } from "@playwright/test";
import type { AppConfig } from "./app.js";
import { Bell } from "./bell.js";
import { Network } from "./network.js";
import { serveApp, type Markup } from "./site.js";
import { User, type Replica, type Sample } from "./user.js";

export { expect };
export { numbered, User } from "./user.js";

interface Fixtures {
  replica: Replica;
  /** A new user for each test. */
  user: User;
  network: Network;
  /** Loads the test app in a new tab, signed in as `user`. */
  load: (options?: Markup & Partial<AppConfig>) => Promise<Bell>;
  /** Sends `user` these events, loads the app and opens the panel. */
  openWith: (samples: Sample[], markup?: Markup) => Promise<Bell>;
  /** Fails a test whose pages threw, or broke their Content-Security-Policy. */
  cleanConsole: void;
}

export const test = base.extend<Fixtures>({
  replica: async ({ request }, use) => {
    await use(await (await request.get(`${process.env.DEMO_URL}/config.json`)).json());
  },

  user: ({ replica }, use) => use(new User(replica)),

  network: async ({ context, replica }, use) => {
    await use(await Network.watch(context, replica.host));
    await context.unrouteAll({ behavior: "ignoreErrors" });
  },

  load: async ({ context, replica, user }, use) => {
    const site = await serveApp(replica);
    await use(async (options = {}) => {
      site.markup = options;
      // With no retries, an injected fault shows at once.
      const agentOptions = { retryTimes: 0, ...options.agentOptions };
      const config = { key: "key" in options ? options.key : user.key, agentOptions };
      const page = await context.newPage();
      await context.addInitScript(
        (json) => (window.appConfig = JSON.parse(json)),
        JSON.stringify(config),
      );
      await page.goto(site.url);
      await page.evaluate(() => customElements.whenDefined("notify-bell").then(() => {}));
      return new Bell(page);
    });
    site.close();
  },

  openWith: ({ load, user }, use) =>
    use(async (samples, markup) => {
      await user.receive(...samples);
      const bell = await load(markup);
      await bell.open();
      return bell;
    }),

  cleanConsole: [
    async ({ context }, use) => {
      const complaints: string[] = [];
      context.on("weberror", (thrown) => complaints.push(String(thrown.error())));
      context.on("console", (message) => {
        if (/Content Security|Trusted/.test(message.text())) complaints.push(message.text());
      });
      await use();
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});
