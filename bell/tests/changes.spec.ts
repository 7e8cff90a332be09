import type { Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

const CHANGES = [
  {
    method: "mark_read",
    make: (bell: Bell) => bell.main("Row 2").click(),
    unread: ["Row 3", "Row 1"],
    rows: 3,
    message: "Couldn’t mark that as read.",
  },
  {
    method: "mark_all_read",
    make: (bell: Bell) => bell.control("Mark all read").click(),
    unread: [],
    rows: 3,
    message: "Couldn’t mark all as read.",
  },
  {
    method: "dismiss",
    make: (bell: Bell) => bell.dismiss("Row 2"),
    unread: ["Row 3", "Row 1"],
    rows: 2,
    message: "Couldn’t dismiss that.",
  },
];

for (const { method, make, unread, rows, message } of CHANGES) {
  test(`${method} shows at once, rolls back if it fails, and lasts if it succeeds`, async ({
    network,
    openWith,
    user,
  }) => {
    const bell = await openWith(numbered(3));
    const expectChanged = async () => {
      await expect(bell.unreadTitles).toHaveText(unread);
      await expect(bell.rows).toHaveCount(rows);
      await expect(bell.badge).toHaveText(unread.length > 0 ? [`${unread.length}`] : []);
    };

    const call = network.hold(method, "request");
    await make(bell);
    await expectChanged();
    // A read while the change is under way does not undo it.
    await bell.refresh();
    await expectChanged();

    await call.drop();
    await expect(bell.alert).toHaveText(message);
    await expect(bell.unreadTitles).toHaveCount(3);
    await expect(bell.badge).toHaveText("3");

    await make(bell);
    await expect(bell.alert).toBeEmpty();
    await expect.poll(user.unread).toBe(unread.length);
    expect(await user.rows()).toHaveLength(rows);
    await expectChanged();
  });

  test(`${method} leaves alone an event that the user was not shown`, async ({
    network,
    openWith,
    user,
  }) => {
    const bell = await openWith(numbered(3));
    const [newest, middle] = await user.rows();
    expect(await user.receive({ title: "Row 2" })).toEqual(["Coalesced"]);

    await make(bell);
    await expect(bell.row("Row 2").locator("[part~=pill]")).toHaveText("×2");
    await expect(bell.unreadTitles.first()).toHaveText("Row 2");
    const shown = method === "mark_all_read" ? newest : middle;
    expect(network.argsOf(method).map((args) => args.at(-1))).toEqual([[shown.created_at]]);
    await expect(bell.badge).toHaveText(`${await user.unread()}`);
  });
}

test("Mark all read takes in the rows that are not loaded", async ({ openWith, user }) => {
  const bell = await openWith(numbered(5), { attributes: 'page-size="2"' });
  await bell.control("Mark all read").click();
  await expect.poll(user.unread).toBe(0);
});

test("a count that already includes a change is not lowered twice", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(3));
  const call = network.hold("mark_read", "reply");
  await bell.main("Row 1").click();
  await call.caught;
  await bell.refresh();
  await call.release();
  await expect.poll(() => network.argsOf("page")).toHaveLength(3);
  await bell.refresh();
  expect(await bell.counts()).toEqual([3, 2]);
});

test("one failure among several changes rolls back that one alone", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(3));
  const first = network.hold("dismiss", "request");
  await bell.dismiss("Row 1");
  await first.caught;
  await bell.dismiss("Row 2");
  await expect.poll(user.titles).toEqual(["Row 3", "Row 1"]);
  await expect(bell.badge).toHaveText("1");

  await first.drop();
  await expect(bell.titles).toHaveText(["Row 3", "Row 1"]);
  await expect(bell.badge).toHaveText("2");
  expect(await bell.events()).toContainEqual(["error", "dismiss"]);
  await bell.control("Close").click();
  await expect(bell.alert).toBeEmpty();
});

test("when only the reply is lost, the change shows after all", async ({ network, openWith }) => {
  const bell = await openWith(numbered(2));
  const call = network.hold("dismiss", "reply");
  await bell.dismiss("Row 1");
  await call.drop();
  await expect(bell.alert).not.toBeEmpty();
  await expect(bell.titles).toHaveText(["Row 2"]);
  await expect(bell.badge).toHaveText("1");
});

test("a failure after the panel has closed is told at the next opening", async ({
  network,
  openWith,
}) => {
  const bell = await openWith([{ title: "Row" }]);
  const call = network.hold("dismiss", "request");
  await bell.dismiss("Row");
  await bell.button.click();
  await expect(bell.button).toHaveAttribute("aria-expanded", "false");
  await call.drop();
  await expect(bell.badge).toHaveText("1");
  await bell.open();
  await expect(bell.alert).toHaveText("Couldn’t dismiss that.");
});
