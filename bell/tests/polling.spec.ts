import type { Bell } from "./support/bell.js";
import { takeOverTimers } from "./support/clock.js";
import type { Network } from "./support/network.js";
import { expect, NO_RETRIES, test } from "./support/test.js";

test.beforeEach(({ context }) => takeOverTimers(context));

/** Runs the page's timers on, and returns the calls that it made. */
async function callsIn(seconds: number, bell: Bell, network: Network): Promise<string[]> {
  network.take();
  await bell.page.clock.runFor(seconds * 1000);
  // Long enough for a read that has begun to be signed, answered and acted on.
  await new Promise((resolve) => setTimeout(resolve, 700));
  return network.take();
}

test("it reads on load, on opening, each minute while visible, and on return", async ({
  load,
  network,
  user,
}) => {
  await user.receive({ title: "Row 1" });
  const bell = await load();
  await expect(bell.badge).toHaveText("1");
  expect(network.take()).toEqual(["unread_count"]);

  await user.receive({ title: "Row 2" });
  expect(await callsIn(58, bell, network)).toEqual([]);
  await bell.page.clock.runFor(2000);
  await expect(bell.badge).toHaveText("2");
  expect(network.take()).toEqual(["unread_count"]);

  await bell.setHidden(true);
  await user.receive({ title: "Row 3" });
  expect(await callsIn(600, bell, network)).toEqual([]);
  await bell.setHidden(false);
  await expect(bell.badge).toHaveText("3");
  expect(network.take()).toEqual(["unread_count"]);

  await bell.open();
  await user.receive({ title: "Row 4" });
  await bell.page.clock.runFor(60_000);
  await expect(bell.rows).toHaveCount(4);
  expect(network.take().sort()).toEqual(["page", "page", "preferences", "preferences"]);
});

test("it backs off on errors, and recovers", async ({ load, network, user }) => {
  const errors = async () => (await bell.events()).filter(([name]) => name === "error").length;
  await user.receive({ title: "Row 1" });
  network.failWith503("unread_count");
  const bell = await load(NO_RETRIES);
  await expect.poll(errors).toBe(1);

  for (const [index, seconds] of [2, 4, 8, 16, 32, 64, 128, 256, 512, 900].entries()) {
    expect(await callsIn(seconds - 1, bell, network)).toEqual([]);
    await bell.page.clock.runFor(1000);
    await expect.poll(errors).toBe(index + 2);
  }

  network.heal();
  await bell.page.clock.runFor(900_000);
  await expect(bell.badge).toHaveText("1");
  await user.receive({ title: "Row 2" });
  await bell.page.clock.runFor(60_000);
  await expect(bell.badge).toHaveText("2");
});

for (const [how, stop] of [
  ["signed out", () => window.signIn(undefined)],
  ["removed", () => window.bell.remove()],
] as const) {
  test(`it stops once ${how}`, async ({ load, network, user }) => {
    await user.receive({ title: "Row" });
    const bell = await load();
    await expect(bell.badge).toHaveText("1");
    await bell.page.evaluate(stop);
    network.take();
    await bell.setHidden(false);
    expect(network.take()).toEqual([]);
    expect(await callsIn(600, bell, network)).toEqual([]);
  });
}

test("a change is sent again at once if the network came back during its last try", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith([{ title: "Row" }], NO_RETRIES);
  const call = network.hold("mark_read", "request");
  await bell.main("Row").press("Enter");
  await call.caught;
  await bell.page.evaluate(() => dispatchEvent(new Event("online")));
  await call.drop();
  // No timer has run, so there was no pause.
  await expect.poll(user.unread).toBe(0);
});
