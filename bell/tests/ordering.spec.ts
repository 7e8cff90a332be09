// Replies that are late or from a replica that is behind, other tabs, and other identities.

import type { Reply } from "./support/network.js";
import { expect, numbered, test, User } from "./support/test.js";

test("a late page does not undo a change", async ({ network, openWith }) => {
  const bell = await openWith(numbered(2));
  const late = network.hold("page", "reply");
  const lateRead = bell.refresh();
  await late.caught;

  await bell.dismissNow("Row 1");
  await bell.saved();
  await late.release();
  await lateRead;
  expect(await bell.titles.allTextContents()).toEqual(["Row 2"]);
  expect(await bell.badge.textContent()).toBe("1");
});

test("a late count does not replace a newer one", async ({ load, network, user }) => {
  await user.receive({ title: "First" });
  const bell = await load();
  await expect(bell.badge).toHaveText("1");
  const late = network.hold("unread_count", "reply");
  const lateRead = bell.refresh();
  await late.caught;

  await user.receive({ title: "Second" });
  await bell.refresh();
  await late.release();
  await lateRead;
  expect(await bell.counts()).toEqual([1, 2]);
});

test("a replica that is behind is asked again, and never shown", async ({
  load,
  network,
  user,
}) => {
  await user.receive(...numbered(2));
  let old: Reply | undefined;
  let oldReplies = 0;
  network.inject("page", async (forward) => {
    old ??= await forward();
    return oldReplies++ < 3 ? old : forward();
  });
  // An old reply's signature is for another request.
  const bell = await load({ agentOptions: { verifyQuerySignatures: false } });
  await bell.open();
  await user.receive({ title: "Row 3" });

  await bell.click(bell.control("Mark all read"));
  await expect(bell.unreadTitles).toHaveText(["Row 3"]);
  // Every old reply was asked past. On a slow machine a poll may have read once more.
  expect(oldReplies).toBeGreaterThanOrEqual(4);
  expect(await bell.counts()).toEqual([2, 0, 1]);
});

test("tabs stay in step", async ({ load, network, user }) => {
  await user.receive(...numbered(3));
  const [first, second] = [await load(), await load()];
  await second.refresh();
  await first.open();
  await second.setHidden(true);
  network.take();

  await first.dismissNow("Row 1");
  await expect(second.badge).toHaveText("2");
  await user.receive({ title: "Row 4" });
  await first.refresh();
  await expect(second.badge).toHaveText("3");
  expect(network.take()).not.toContain("unread_count");

  await second.setHidden(false);
  await second.open();
  await first.click(first.main("Row 2"));
  await expect(second.unreadTitles).toHaveText(["Row 4", "Row 3"]);
  await second.click(second.control("Mark all read"));
  await expect(first.unreadTitles).toHaveCount(0);
  await expect(first.badge).toHaveCount(0);
});

test("a tab of another user hears nothing", async ({ load, replica, user }) => {
  const other = new User(replica);
  await Promise.all([user.receive(...numbered(3)), other.receive({ title: "Theirs" })]);
  const [mine, theirs] = [await load(), await load({ key: other.key })];
  await expect(theirs.badge).toHaveText("1");
  await mine.open();
  await mine.dismissNow("Row 1");
  await expect.poll(user.unread).toBe(2);
  await mine.saved();
  await mine.refresh();
  expect(await theirs.counts()).toEqual([1]);
});

test("nothing of the last user shows after the identity changes", async ({
  load,
  network,
  replica,
  user,
}) => {
  const next = new User(replica);
  await Promise.all([user.receive(...numbered(3)), next.receive({ title: "Theirs" })]);
  const bell = await load();
  await bell.open();
  const late = network.hold("page", "reply");
  const lateRead = bell.refresh();
  const change = network.hold("dismiss", "request");
  await bell.dismissNow("Row 1");
  await Promise.all([late.caught, change.caught]);

  const textAtOnce = await bell.page.evaluate((key) => {
    window.signIn(key);
    return window.bell.shadowRoot!.textContent;
  }, next.key);
  expect(textAtOnce).toBe("");

  await bell.open();
  await Promise.all([late.release(), change.release(), lateRead]);
  // The change that was under way is still the last user's.
  await expect.poll(user.titles).toEqual(["Row 3", "Row 2"]);
  await expect(bell.titles).toHaveText(["Theirs"]);
  await expect(bell.badge).toHaveText("1");
  expect(await next.titles()).toEqual(["Theirs"]);

  await bell.page.evaluate(() => window.signIn(undefined));
  await expect(bell.page.locator("notify-bell *")).toHaveCount(0);
  expect(await bell.events()).toContainEqual(["unread", 0]);
});

test("a marking left unsent is not sent for the next user", async ({
  load,
  network,
  replica,
  user,
}) => {
  const next = new User(replica);
  await Promise.all([next.receive({ title: "Theirs" }), user.receive({ title: "Mine" })]);
  const bell = await load();
  await bell.open();
  await bell.page.evaluate(() => (window.stallSigning = true));
  await bell.click(bell.control("Mark all read"));
  await bell.page.close();

  await expect((await load({ key: next.key })).badge).toHaveText("1");
  expect(network.take()).not.toContain("mark_all_read");
  await load();
  await expect.poll(user.unread).toBe(0);
});
