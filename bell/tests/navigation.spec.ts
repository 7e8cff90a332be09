import { expect, test } from "./support/test.js";

const ROWS = [{ title: "Other" }, { title: "Linked", link: "/app/target" }];

test.beforeEach(({ user }) => user.receive(...ROWS));

test("a click marks the row read and follows its link", async ({ load, user }) => {
  const bell = await load();
  await bell.open();
  await bell.click(bell.main("Linked"));
  await expect(bell.page).toHaveURL(/\/app\/target$/);
  await expect.poll(user.unread).toBe(1);
  await expect(bell.badge).toHaveText("1");
  await bell.saved();
});

test("the marking survives a page that unloads before it is signed", async ({
  load,
  network,
  user,
}) => {
  const bell = await load();
  await bell.open();
  await bell.page.evaluate(() => (window.stallSigning = true));
  const call = network.hold("mark_read", "request");
  await bell.click(bell.main("Linked"));
  await expect(bell.page).toHaveURL(/\/app\/target$/);

  // The next page shows the row as read even before the canister knows.
  await call.caught;
  await expect(bell.badge).toHaveText("1");
  await bell.open();
  await expect(bell.unreadTitles).toHaveText(["Other"]);
  expect(await user.unread()).toBe(2);
  expect((await bell.journal()).join()).not.toContain("Linked");

  await call.release();
  await expect.poll(user.unread).toBe(1);
  await bell.saved();
  await expect(bell.badge).toHaveText("1");
});

for (const [how, fault] of [
  ["the network is down", "drop"],
  ["the gateway answers 503", "failWith503"],
] as const) {
  test(`the next page keeps a marking while ${how}`, async ({ load, network, user }) => {
    const bell = await load();
    await bell.open();
    await bell.page.evaluate(() => (window.stallSigning = true));
    network[fault]("mark_read");
    await bell.click(bell.main("Linked"));
    await expect(bell.page).toHaveURL(/\/app\/target$/);
    await expect(bell.button).toHaveAccessibleDescription("Still saving…");

    network.heal();
    await bell.setHidden(false);
    await expect.poll(user.unread).toBe(1);
  });
}

test("the marking reaches the canister from a link to a page with no bell", async ({
  openWith,
  replica,
  user,
}) => {
  const elsewhere = `${process.env.DEMO_URL}/config.json`.replace("127.0.0.1", "localhost");
  const bell = await openWith([{ title: "Elsewhere", link: elsewhere }]);
  await bell.click(bell.main("Elsewhere"));
  await expect(bell.page.locator("body")).toContainText(replica.canisterId);
  await expect.poll(user.unread).toBe(2);
});

test("it works where storage is blocked", async ({ context, load, user }) => {
  await context.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    });
  });
  const bell = await load();
  await bell.open();
  await bell.click(bell.main("Other"));
  await expect.poll(user.unread).toBe(1);
});

test("the app can take over navigation", async ({ load, user }) => {
  const bell = await load();
  await bell.page.evaluate(() => {
    document.addEventListener("notify-navigate", (event) => {
      event.preventDefault();
      window.events.push([event.detail.href, event.detail.row.title]);
    });
  });
  await bell.open();
  await bell.click(bell.main("Linked"));
  await expect(bell.panel).toBeHidden();
  await expect.poll(user.unread).toBe(1);
  expect(await bell.events()).toContainEqual(["/app/target", "Linked"]);
  await expect(bell.page).toHaveURL(/\/app\/$/);
});

for (const [how, click] of [
  ["a middle click", { button: "middle" }],
  ["a click with Ctrl", { modifiers: ["ControlOrMeta" as const] }],
] as const) {
  test(`${how} opens a new tab and marks the row, whatever the app does`, async ({
    context,
    load,
    user,
  }) => {
    const bell = await load();
    await bell.page.evaluate(() => {
      document.addEventListener("notify-navigate", (event) => event.preventDefault());
    });
    await bell.open();
    const opened = context.waitForEvent("page");
    await bell.click(bell.main("Linked"), click);
    await expect(await opened).toHaveURL(/\/app\/target$/);
    await expect.poll(user.unread).toBe(1);
    await expect(bell.unreadTitles).toHaveText(["Other"]);
  });
}
