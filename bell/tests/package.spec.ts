// The built package in Node, where there is no DOM.

import { AnonymousIdentity } from "@icp-sdk/core/agent";
import { buildSync } from "esbuild";
import { Inbox } from "../dist/inbox.js";
import { isLoopback } from "../src/client/agent.js";
import { gzippedBytes } from "./support/size.js";
import { expect, numbered, test } from "./support/test.js";

test("the bell is at most 20 kB gzipped, without agent-js", () => {
  expect(gzippedBytes("notify-bell.js")).toBeLessThanOrEqual(20_000);
});

test("a server can import the element", async () => {
  const { NotifyBell, defaultStrings } = await import("../dist/notify-bell.js");
  expect(NotifyBell).toBeInstanceOf(Function);
  expect(defaultStrings.title).toBe("Notifications");
});

test("the client reads and changes an inbox alone", async ({ replica, user }) => {
  await user.receive(...numbered(3));
  const inbox = new Inbox({ ...replica, pageSize: 2 });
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
  expect(inbox.state).toEqual({ filter: "all", hasMore: false, loadingMore: false, saving: false });
});

test("the client works on the oldest agent-js that it allows", async ({ replica, user }) => {
  const outfile = test.info().outputPath("inbox.mjs");
  buildSync({
    entryPoints: ["dist/inbox.js"],
    alias: { "@icp-sdk/core": "icp-sdk-core-5" },
    bundle: true,
    format: "esm",
    outfile,
  });
  await user.receive({ title: "Row" });
  const inbox = new (await import(outfile)).Inbox(replica);
  inbox.setIdentity(user.identity);
  await inbox.open();
  expect(await inbox.markAllRead()).toBe(true);
  expect(await user.unread()).toBe(0);
  inbox.setIdentity(null);
});

test("a refusal is rolled back, with the canister's reason", async ({ replica, user }) => {
  const inbox = new Inbox(replica);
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
