import { test as base, expect } from "@playwright/test";
import type { AppConfig } from "./app.js";
import { Bell } from "./bell.js";
import { Network } from "./network.js";
import { serveApp, type Markup, type Site } from "./site.js";
import { User, type Replica, type Sample } from "./user.js";

export { expect };
export { numbered, User } from "./user.js";

/** So that one injected fault is all that a call meets. */
export const NO_RETRIES = { agentOptions: { retryTimes: 0 } };

interface Fixtures {
  replica: Replica;
  /** A new user for each test. */
  user: User;
  network: Network;
  /** The canister, as the bell reaches it: through `network`. */
  gateway: Replica;
  site: Site;
  /** Loads the test app in a new tab, signed in as `user`. */
  load: (options?: Markup & Partial<AppConfig>) => Promise<Bell>;
  /** Sends `user` these events, loads the app and opens the panel. */
  openWith: (samples: Sample[], options?: Markup & Partial<AppConfig>) => Promise<Bell>;
}

export const test = base.extend<Fixtures>({
  replica: async ({ request }, use) => {
    await use(await (await request.get(`${process.env.DEMO_URL}/config.json`)).json());
  },

  user: ({ replica }, use) => use(new User(replica)),

  network: async ({ replica }, use) => {
    const network = await Network.before(replica.host);
    await use(network);
    network.close();
  },

  gateway: ({ network, replica }, use) => use({ ...replica, host: network.host }),

  site: async ({ gateway }, use) => {
    const site = await serveApp(gateway);
    await use(site);
    site.close();
  },

  load: async ({ context, site, user }, use) => {
    await use(async (options = {}) => {
      site.markup = options;
      const config = { key: user.key, ...options };
      const page = await context.newPage();
      await context.addInitScript(
        (json) => (window.appConfig = JSON.parse(json)),
        JSON.stringify(config),
      );
      await page.goto(site.url);
      await page.evaluate(() => customElements.whenDefined("notify-bell").then(() => {}));
      return new Bell(page);
    });
  },

  openWith: ({ load, user }, use) =>
    use(async (samples, options) => {
      await user.receive(...samples);
      const bell = await load(options);
      await bell.open();
      return bell;
    }),

  // Fails a test whose pages threw, or broke their Content-Security-Policy.
  context: async ({ context }, use) => {
    const complaints: string[] = [];
    context.on("weberror", (thrown) => complaints.push(String(thrown.error())));
    context.on("console", (message) => {
      if (/Content Security|Trusted/.test(message.text())) complaints.push(message.text());
    });
    await use(context);
    expect(complaints).toEqual([]);
  },
});
