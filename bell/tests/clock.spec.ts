// Devices whose clocks are wrong, and replies whose times are.

import { Cbor } from "@icp-sdk/core/agent";
import { expect, numbered, test } from "./support/test.js";

const MINUTE = 60_000;

for (const minutes of [10, -10, 4, -3]) {
  test(`with the clock ${minutes} minutes ahead, it reads, changes and dates as ever`, async ({
    load,
    network,
    user,
  }) => {
    network.latencyMs = 200;
    await user.receive(...numbered(2));
    const bell = await load({ clockErrorMs: minutes * MINUTE });
    await expect(bell.badge).toHaveText("2");
    await bell.open();
    await expect(bell.rows.locator("time")).toHaveText(["Just now", "Just now"]);
    await bell.click(bell.main("Row 1"));
    await bell.saved();
    expect(await user.unread()).toBe(1);
    expect((await bell.events()).filter(([name]) => name === "error")).toEqual([]);

    await bell.refresh();
    await bell.page.evaluate(
      (error) => {
        window.appConfig.clockErrorMs = error;
        window.bell.strings = {};
      },
      (minutes + 2) * MINUTE,
    );
    await expect(bell.rows.locator("time").first()).toHaveText("2m ago");
  });
}

test("the clock can be changed again and again with the page open", async ({ openWith, user }) => {
  const bell = await openWith(numbered(3), { clockErrorMs: 10 * MINUTE });
  const setClock = (minutes: number) =>
    bell.page.evaluate((error) => (window.appConfig.clockErrorMs = error), minutes * MINUTE);

  await setClock(0);
  await user.receive({ title: "Row 4" });
  await bell.refresh();
  expect(await bell.counts()).toEqual([3, 4]);
  await expect(bell.rows.locator("time").first()).toHaveText("Just now");

  // This time an update is the first to find out.
  await setClock(60);
  await bell.click(bell.main("Row 1"));
  await bell.saved();
  expect(await user.unread()).toBe(3);
  expect((await bell.events()).filter(([name]) => name === "error")).toEqual([]);
});

test("one reply from the future spoils neither the ages nor the replies after it", async ({
  load,
  network,
  user,
}) => {
  await user.receive({ title: "Row 1" });
  const bell = await load({ agentOptions: { verifyQuerySignatures: false } });
  await bell.open();
  network.inject("page", async (forward) => {
    network.heal();
    const { status, body } = await forward();
    const reply = Cbor.decode<{ signatures: { timestamp: bigint }[] }>(
      new Uint8Array(body as Buffer),
    );
    reply.signatures[0].timestamp += 3_600_000_000_000n;
    // It comes last of its round, so that no other reply has put the time right.
    await bell.page.waitForTimeout(500);
    return { status, body: Buffer.from(Cbor.encode(reply)) };
  });
  await bell.refresh();
  expect(await bell.rows.locator("time").allTextContents()).toEqual(["Just now"]);

  await user.receive({ title: "Row 2" });
  await bell.refresh();
  expect(await bell.titles.allTextContents()).toEqual(["Row 2", "Row 1"]);
  await expect(bell.panel.locator("[part~=problem]")).toHaveCount(0);
});
