// The built package in Node, where there is no DOM.

import { AnonymousIdentity } from "@icp-sdk/core/agent";
import { buildSync } from "esbuild";
import { Inbox } from "../dist/inbox.js";
import { isLoopback } from "../src/client/agent.js";
import { BUNDLES, FIRST_BUNDLE, gzippedBytes } from "./support/size.js";
import { expect, numbered, test } from "./support/test.js";

test("the bell is at most 12 kB gzipped until the badge shows, and 40 kB in all", () => {
  expect(gzippedBytes(FIRST_BUNDLE)).toBeLessThanOrEqual(12_000);
  expect(BUNDLES.map(gzippedBytes).reduce((a, b) => a + b)).toBeLessThanOrEqual(40_000);
});

test("a server can import the element", async () => {
  const { NotifyBell, defaultStrings } = await import("../dist/notify-bell.js");
  expect(NotifyBell).toBeInstanceOf(Function);
  expect(defaultStrings.title).toBe("Notifications");
});

test("the client reads and changes an inbox alone", async ({ gateway, user }) => {
  await user.receive(...numbered(3));
  const inbox = new Inbox({ ...gateway, pageSize: 2 });
  const counts = new Set();
  inbox.subscribe((state) => counts.add(state.unread));
  inbox.setIdentity(user.identity);
  // The second read overtakes the first, whose promise must still wait for rows.
  await Promise.race([inbox.open(), inbox.refresh()]);
  await inbox.loadMore();
  expect(inbox.state.rows.map((row) => row.title)).toEqual(["Row 3", "Row 2", "Row 1"]);

  const done = inbox.markRead(inbox.state.rows[0]);
  expect(inbox.state).toMatchObject({ unread: 2, saving: true });
  expect(await done).toBe(true);
  expect(await user.unread()).toBe(2);
  expect([...counts]).toEqual([undefined, 3, 2]);

  inbox.setIdentity(new AnonymousIdentity());
  expect(inbox.state).toEqual({
    filter: "all",
    listed: "all",
    hasMore: false,
    loadingMore: false,
    saving: false,
    slow: false,
    failures: [],
  });
});

test("the client works on the oldest agent-js that it allows", async ({ gateway, user }) => {
  const outfile = test.info().outputPath("inbox.mjs");
  buildSync({
    entryPoints: ["dist/inbox.js"],
    alias: { "@icp-sdk/core": "icp-sdk-core-5" },
    bundle: true,
    format: "esm",
    outfile,
  });
  await user.receive({ title: "Row" });
  const inbox = new (await import(outfile)).Inbox(gateway);
  inbox.setIdentity(user.identity);
  await inbox.open();
  expect(await inbox.markAllRead()).toBe(true);
  expect(await user.unread()).toBe(0);
  inbox.setIdentity(null);
});

test("a refusal is rolled back, with the canister's reason", async ({ gateway, user }) => {
  const inbox = new Inbox(gateway);
  inbox.setIdentity(user.identity);
  await inbox.loadPreferences();
  const hours = { start: "22:00", end: "07:00", zone: "Mars/Olympus" };
  const done = inbox.setQuietHours(hours);
  expect(inbox.state.preferences.quietHours).toEqual(hours);

  expect(await done).toBe(false);
  expect(inbox.state.preferences.quietHours).toBeUndefined();
  expect(inbox.state.failure).toMatchObject({ action: "setQuietHours", kind: "refused" });
  expect(inbox.state.failure.error.message).toContain("zone");
  inbox.setIdentity(null);
});

test("unmute removes the mutes that have its fields, and is false if there is none", async ({
  gateway,
  user,
}) => {
  const inbox = new Inbox(gateway);
  inbox.setIdentity(user.identity);
  const mutes = [{ producer: "a", kind: "bid" }, { producer: "b", kind: "bid" }, { kind: "like" }];
  await Promise.all([...mutes, { producer: "a", kind: "like" }].map((mute) => inbox.mute(mute)));

  const wanted = [{ kind: "bid" }, { kind: "like" }, { kind: "other" }, {}];
  const results = await Promise.all(wanted.map((mute) => inbox.unmute(mute)));
  expect(results).toEqual([true, true, false, false]);
  expect((await user.preferences()).mutes).toMatchObject([{ producer: ["a"], kind: ["like"] }]);
  inbox.setIdentity(null);
});

test("an unmute that must first read the mutes spares those that are made after it", async ({
  gateway,
  user,
}) => {
  const inbox = new Inbox(gateway);
  inbox.setIdentity(user.identity);
  const [like, bid] = [{ kind: "like" }, { producer: "a", kind: "bid" }];
  await Promise.all([like, bid, { producer: "b", kind: "bid" }].map((mute) => inbox.mute(mute)));

  const unmutes = [inbox.unmute(like), inbox.unmute({ kind: "bid" })];
  expect(inbox.state.saving).toBe(true);
  const results = await Promise.all([...unmutes, inbox.mute(like), inbox.mute(bid)]);
  expect(results).toEqual([true, true, true, true]);
  const left = (await user.preferences()).mutes.map(({ producer, kind }) => `${producer}/${kind}`);
  expect(left.sort()).toEqual(["/like", "a/bid"]);
  inbox.setIdentity(null);
});

test("a program is told in the end that a change got no answer", async ({
  gateway,
  network,
  user,
}) => {
  const inbox = new Inbox(gateway);
  inbox.setIdentity(user.identity);
  network.drop("mute");
  expect(await inbox.mute({ kind: "bid" })).toBe(false);
  expect(inbox.state.failures).toMatchObject([
    { action: "mute", kind: "offline", mute: { kind: "bid" } },
  ]);
  inbox.setIdentity(null);
});

const HOURS = { start: "22:00", end: "07:00", zone: "UTC" };
for (const [method, make] of [
  ["mark_read", (inbox) => inbox.markRead(inbox.state.rows[0])],
  ["mark_all_read", (inbox) => inbox.markAllRead()],
  ["dismiss", (inbox) => inbox.dismiss(inbox.state.rows[0])],
  ["clear_read", (inbox) => inbox.clearRead()],
  ["mute", (inbox) => inbox.mute({ kind: "new" })],
  ["unmute", (inbox) => inbox.unmute({ kind: "old" })],
  ["set_quiet_hours", (inbox) => inbox.setQuietHours(HOURS)],
] satisfies [string, (inbox: Inbox) => Promise<boolean>][]) {
  test(`a rejected ${method} stays a failure unless an earlier try got through`, async ({
    gateway,
    network,
    user,
  }) => {
    await user.canister.mute({ kind: ["old"], producer: [], subject_ref: [], actor: [] });
    await user.receive({ title: "Read" });
    await user.canister.mark_all_read([]);
    await user.receive({ title: "Unread" });
    const inbox = new Inbox(gateway);
    inbox.setIdentity(user.identity);
    await Promise.all([inbox.open(), inbox.loadPreferences()]);
    const failuresAfterTrying = async () => {
      expect(await make(inbox)).toBe(false);
      await inbox.refresh();
      return inbox.state.failures;
    };

    network.reject(method);
    expect(await failuresAfterTrying()).toHaveLength(1);

    network.inject(method, async (forward) => {
      await forward();
      network.reject(method);
      return undefined;
    });
    expect(await failuresAfterTrying()).toEqual([]);
    inbox.setIdentity(null);
  });
}

test("bad options are named", ({ replica }) => {
  expect(() => new Inbox({ ...replica, canisterId: "notify" })).toThrow(
    '"notify" is not a canister id',
  );
  expect(() => new Inbox({ ...replica, host: "localhost:4943" })).toThrow("must start with");
  expect(() => new Inbox({ ...replica, pageSize: 101 })).toThrow("from 1 to 100");
});

test("only this machine's names are trusted for a root key", () => {
  const local = ["127.0.0.1", "[::1]", "localhost", "app.localhost"];
  const lookalikes = ["127.0.0.1.invalid", "localhost.invalid", "notlocalhost"];
  expect([...local, ...lookalikes].filter(isLoopback)).toEqual(local);
});
