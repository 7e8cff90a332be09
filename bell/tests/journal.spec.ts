// What is shown as done is done in the end, whatever becomes of the page.

import type { Bell } from "./support/bell.js";
import { expect, NO_RETRIES, numbered, test } from "./support/test.js";

const stallSigning = (bell: Bell) => bell.page.evaluate(() => (window.stallSigning = true));

test("a mute does not wait behind a marking, so it survives a link to another site", async ({
  network,
  openWith,
  user,
}) => {
  const elsewhere = `${process.env.DEMO_URL}/config.json`;
  const bell = await openWith([{ title: "Row" }, { title: "Linked", link: elsewhere }]);
  network.hold("mark_read", "request");
  await bell.click(bell.main("Row"));
  await bell.choose("Row", /notifications$/);
  await bell.click(bell.main("Linked"));
  await expect(bell.page).toHaveURL(elsewhere);
  await expect.poll(async () => (await user.preferences()).mutes).toHaveLength(1);
});

test("Mute, Undo and a reload leave no mute", async ({ network, openWith, user }) => {
  const bell = await openWith(numbered(1));
  const mute = network.hold("mute", "reply");
  await bell.choose("Row 1", /notifications$/);
  await bell.click(bell.control("Undo"));
  await mute.caught;
  await bell.page.reload();
  await bell.saved();
  expect(await user.receive({ title: "Next" })).toEqual(["Appended"]);
});

test("every sort of change that a page left unsigned is made by the next", async ({
  openWith,
  user,
}) => {
  await user.canister.mute({ kind: ["old"], producer: [], subject_ref: [], actor: [] });
  const bell = await openWith(numbered(3));
  await stallSigning(bell);
  await bell.click(bell.main("Row 1"));
  await bell.dismiss("Row 2");
  await bell.openSettings();
  await bell.click(bell.control("Unmute"));
  await bell.click(bell.panel.getByRole("switch"));
  await bell.panel.getByLabel("From").fill("21:15");
  await bell.click(bell.control("Save"));
  await bell.click(bell.control("Clear read"));
  expect(await bell.journal()).toHaveLength(6);

  await bell.page.reload();
  await bell.saved();
  expect(await user.titles()).toEqual(["Row 3"]);
  expect(await user.preferences()).toMatchObject({ mutes: [], quiet_hours: [{ start: "21:15" }] });
});

test("a Clear read that is sent much later spares what has been read since", async ({
  load,
  openWith,
  user,
}) => {
  await user.receive({ title: "Cleared" });
  await user.canister.mark_all_read([]);
  const bell = await openWith([{ title: "Read since" }]);
  await stallSigning(bell);
  await bell.openSettings();
  await bell.click(bell.control("Clear read"));
  await bell.page.close();

  await user.canister.mark_all_read([]);
  await (await load({ clockErrorMs: 3_600_000 })).saved();
  expect(await user.titles()).toEqual(["Read since"]);
});

test("another tab leaves a change to the tab that made it, until that one closes", async ({
  load,
  network,
  openWith,
  user,
}) => {
  const first = await openWith(numbered(1));
  await stallSigning(first);
  await first.choose("Row 1", /notifications$/);
  const second = await load();
  await second.open();
  expect(await second.journal()).toHaveLength(1);
  expect(network.take()).not.toContain("mute");

  await first.page.close();
  await second.saved();
  expect((await user.preferences()).mutes).toHaveLength(1);
});

for (const how of ["closes", "tries again"]) {
  test(`a stuck change does not undo another tab's later one when its tab ${how}`, async ({
    load,
    network,
    user,
  }) => {
    await user.canister.set_quiet_hours([{ start: "22:00", end: "07:00", zone: "UTC" }]);
    const saveStart = async (start: string) => {
      const bell = await load(NO_RETRIES);
      await bell.open();
      await bell.openSettings();
      await bell.panel.getByLabel("From").fill(start);
      await bell.click(bell.control("Save"));
      return bell;
    };
    const start = async () => (await user.preferences()).quiet_hours[0]?.start;
    network.inject("set_quiet_hours", async (forward) =>
      JSON.stringify(network.argsOf("set_quiet_hours").at(-1)).includes("20:00")
        ? undefined
        : forward(),
    );
    const first = await saveStart("20:00");
    const second = await saveStart("21:00");
    await expect.poll(start).toBe("21:00");

    network.heal();
    await (how === "closes" ? first.page.close() : first.refresh());
    await second.saved();
    expect(await start()).toBe("21:00");
  });
}

test("what version 0.1 left in storage is sent, and damaged entries do no harm", async ({
  gateway,
  load,
  user,
}) => {
  await user.receive(...numbered(4));
  const [, third, second, first] = await user.rows();
  const name = `notify:${new URL(gateway.host).host}:${gateway.canisterId}:${user.principal}`;
  const left = {
    [`${name}:1798900000000:markAllRead:`]: `{"marking":{"action":"markAllRead","seenUpTo":"${first.created_at}"},"unread":4}`,
    [`${name}:1798900000001:markRead:${second.id}`]: `{"marking":{"action":"markRead","id":"${second.id}","seenUpTo":"${second.created_at}","wasUnread":true},"unread":3}`,
    [`${name}:1798900000002:dismiss:${third.id}`]: `{"marking":{"action":"dismiss","id":"${third.id}","seenUpTo":"${third.created_at}","wasUnread":true},"unread":2}`,
    [`${name}:1798900000003:dismiss:9`]: '{"marking":',
    [`${name}:1798900000004:dismiss:9`]: "{}",
  };
  const bell = await load({ key: undefined });
  await bell.page.evaluate(
    ([left, key]) => {
      Object.assign(localStorage, left);
      window.signIn(key);
    },
    [left, user.key] as const,
  );
  await bell.saved();
  expect(await user.titles()).toEqual(["Row 4", "Row 2", "Row 1"]);
  expect(await user.unread()).toBe(1);
  await expect(bell.badge).toHaveText("1");
});
