import { quoted, type Bell } from "./support/bell.js";
import { expect, NO_RETRIES, numbered, test } from "./support/test.js";

/** The canister's words, from `allowances::check`. Its limit is shared by the tests beside this. */
const ALLOWANCE_SPENT = "at capacity: the daily allowance of this user, until midnight UTC";

const CHANGES = [
  {
    method: "mark_read",
    make: (bell: Bell) => bell.click(bell.main("Row 2")),
    unread: ["Row 3", "Row 1"],
    rows: 3,
    message: `Couldn’t mark ${quoted("Row 2")} as read.`,
  },
  {
    method: "mark_all_read",
    make: (bell: Bell) => bell.click(bell.control("Mark all read")),
    unread: [],
    rows: 3,
    message: "Couldn’t mark all as read.",
  },
  {
    method: "dismiss",
    make: (bell: Bell) => bell.dismissNow("Row 2"),
    unread: ["Row 3", "Row 1"],
    rows: 2,
    message: `Couldn’t dismiss ${quoted("Row 2")}.`,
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

    network.reject(method);
    await call.refuse();
    await expect(bell.alert).toHaveText(message);
    await expect(bell.unreadTitles).toHaveCount(3);
    await expect(bell.badge).toHaveText("3");

    network.heal();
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
    await bell.saved();
    await expect(bell.badge).toHaveText(`${await user.unread()}`);
  });
}

test("Mark all read takes in the rows that are not loaded", async ({ openWith, user }) => {
  const bell = await openWith(numbered(5), { attributes: 'page-size="2"' });
  await bell.click(bell.control("Mark all read"));
  await expect.poll(user.unread).toBe(0);
});

test("a count that already includes a change is not lowered twice", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(3));
  const call = network.hold("mark_read", "reply");
  await bell.click(bell.main("Row 1"));
  await call.caught;
  await bell.refresh();
  await call.release();
  await bell.saved();
  await bell.refresh();
  expect(await bell.counts()).toEqual([3, 2]);
});

test("one failure among several changes rolls back that one alone", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(3), NO_RETRIES);
  const first = network.hold("dismiss", "request");
  await bell.dismissNow("Row 1");
  await first.caught;
  await bell.dismissNow("Row 2");
  await expect.poll(user.titles).toEqual(["Row 3", "Row 1"]);
  await expect(bell.badge).toHaveText("1");

  await first.refuse();
  await expect(bell.titles).toHaveText(["Row 3", "Row 1"]);
  await expect(bell.badge).toHaveText("2");
  expect(await bell.events()).toContainEqual(["error", "dismiss error"]);
});

test("each failure is told, names its row, and is closed by itself", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(3));
  const failures = bell.alert.locator("[part~=message]");
  network.reject("dismiss");
  network.reject("mark_read", ALLOWANCE_SPENT);
  await bell.dismissNow("Row 1");
  await expect(failures).toHaveCount(1);
  await bell.click(bell.main("Row 2"));
  const second = `Couldn’t mark ${quoted("Row 2")} as read. Today’s limit on changes has been reached`;
  await expect(failures).toHaveText([`Couldn’t dismiss ${quoted("Row 1")}.`, second]);
  expect(await bell.events()).toContainEqual(["error", "markRead limited"]);

  await bell.click(bell.control("Close").first());
  await expect(failures).toHaveText([second]);
});

for (const lost of ["request", "reply"] as const) {
  test(`a change whose ${lost} is lost is no failure`, async ({ network, openWith, user }) => {
    const bell = await openWith(numbered(2));
    const call = network.hold("dismiss", lost);
    await bell.dismissNow("Row 1");
    await call.caught;
    network.drop("*");
    await call.drop();
    await expect(bell.notices).toHaveText("Still saving…");
    await expect(bell.titles).toHaveText(["Row 2"]);

    network.heal();
    await bell.saved();
    await expect(bell.notices).toHaveCount(0);
    await expect(bell.alert).toBeEmpty();
    await expect(bell.badge).toHaveText("1");
    expect(await user.titles()).toEqual(["Row 2"]);
    expect(JSON.stringify(await bell.events())).not.toContain("dismiss");
  });
}

test("a change that hangs is still saving within seconds, on the closed bell too", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(1));
  const call = network.hold("mark_read", "request");
  await bell.click(bell.main("Row 1"));
  await expect(bell.notices).toHaveText("Still saving…", { timeout: 8000 });
  await bell.button.click();
  await expect(bell.button).toHaveAccessibleDescription("Still saving…");
  await expect(bell.button).toHaveCSS("border-style", "dotted");
  await call.release();
  await expect(bell.button).toHaveAccessibleDescription("");
});

test("the count takes in new rows while a change is under way", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(2));
  network.drop("mark_read");
  await bell.click(bell.main("Row 1"));
  await user.receive({ title: "Row 3" }, { title: "Row 4" });
  await bell.refresh();
  expect(await bell.counts()).toEqual([2, 1, 3]);
});

test("a failure after the panel has closed is told at the next opening", async ({
  network,
  openWith,
}) => {
  const bell = await openWith([{ title: "Row" }], NO_RETRIES);
  const call = network.hold("dismiss", "request");
  await bell.dismiss("Row");
  await bell.button.click();
  await expect(bell.button).toHaveAttribute("aria-expanded", "false");
  await call.refuse();
  await expect(bell.badge).toHaveText("1");
  await bell.open();
  await expect(bell.alert).toHaveText(`Couldn’t dismiss ${quoted("Row")}.`);
});
