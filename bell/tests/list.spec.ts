import { expect, numbered, test } from "./support/test.js";

const newestFirst = (count: number) =>
  numbered(count)
    .map(({ title }) => title)
    .reverse();

test("rows come newest first, a page at a time", async ({ openWith }) => {
  const bell = await openWith(numbered(45));
  await expect(bell.titles).toHaveText(newestFirst(45).slice(0, 20));
  await expect(bell.filter("Unread")).toHaveText("Unread 45");

  await bell.click(bell.control("Load more"));
  await expect(bell.rows).toHaveCount(40);
  await bell.click(bell.control("Load more"));
  await expect(bell.titles).toHaveText(newestFirst(45));
  await expect(bell.control("Load more")).toHaveCount(0);
});

test("rows that coalesce between pages are at the top, once each", async ({ openWith, user }) => {
  const bell = await openWith(numbered(6), { attributes: 'page-size="3"' });
  await expect(bell.titles).toHaveText(["Row 6", "Row 5", "Row 4"]);

  // One of them is on screen; the other has not been loaded, and jumps over the cursor.
  await user.receive({ title: "Row 5" }, { title: "Row 2" });
  await bell.click(bell.control("Load more"));
  await expect(bell.titles).toHaveText(["Row 2", "Row 5", "Row 6", "Row 4", "Row 3", "Row 1"]);
});

test("a refresh keeps every loaded row", async ({ openWith, user }) => {
  const bell = await openWith(numbered(6), { attributes: 'page-size="2"' });
  await bell.click(bell.control("Load more"));
  await expect(bell.rows).toHaveCount(4);

  await user.receive({ title: "Row 7" });
  await bell.refresh();
  await expect(bell.titles).toHaveText(newestFirst(7).slice(0, 5));
});

test("reopening keeps the pages and the place, unless something new is on top", async ({
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(45));
  const reopen = async () => {
    await bell.button.click();
    await bell.refresh();
    await bell.open();
    await bell.refresh();
  };
  for (const count of [40, 45]) {
    await bell.click(bell.control("Load more"));
    await expect(bell.rows).toHaveCount(count);
  }
  await bell.row("Row 2").scrollIntoViewIfNeeded();
  await bell.still();
  const place = await bell.row("Row 2").boundingBox();
  await reopen();
  await expect(bell.rows).toHaveCount(45);
  await expect.poll(() => bell.row("Row 2").boundingBox()).toEqual(place);

  await user.receive({ title: "Row 46" });
  await reopen();
  await expect(bell.rows).toHaveCount(46);
  await expect(bell.row("Row 46")).toBeInViewport();
});

test("a row that is read under Unread stays until the reader leaves the view", async ({
  openWith,
}) => {
  const bell = await openWith([{ title: "Row 1" }, { title: "Log", body: "Line\n".repeat(12) }]);
  await bell.click(bell.filter("Unread"));
  await bell.click(bell.main("Log"));
  await bell.saved();
  await bell.refresh();
  await expect(bell.titles).toHaveText(["Log", "Row 1"]);
  await expect(bell.unreadTitles).toHaveText(["Row 1"]);
  await expect(bell.control("Show less")).toBeVisible();

  await bell.click(bell.filter("All"));
  await bell.click(bell.filter("Unread"));
  await expect(bell.titles).toHaveText(["Row 1"]);

  // The last one too, though nothing is unread then.
  await bell.click(bell.main("Row 1"));
  await bell.saved();
  await bell.refresh();
  await expect(bell.titles).toHaveText(["Row 1"]);
  await bell.button.click();
  await bell.open();
  await expect(bell.panel).toContainText("Nothing unread");
  await expect(bell.titles).toHaveText(["Log", "Row 1"]);
});

test("Unread lists the unread rows alone, however far down they are", async ({ load, user }) => {
  await user.receive(...numbered(6));
  const read = (await user.rows()).slice(0, 4).map(({ id }) => id);
  await user.canister.mark_read(BigUint64Array.from(read), []);
  const bell = await load({ attributes: 'page-size="3"' });
  await bell.open();

  await bell.click(bell.filter("Unread"));
  await expect(bell.filter("Unread")).toHaveAttribute("aria-pressed", "true");
  await expect(bell.filter("Unread")).toHaveText("Unread 2");
  await expect(bell.titles).toHaveText(["Row 2", "Row 1"]);

  await bell.click(bell.filter("All"));
  await expect(bell.titles).toHaveText(["Row 6", "Row 5", "Row 4"]);
});

test("with Unread on and nothing unread, a line says so above the read history", async ({
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(2));
  await bell.click(bell.filter("Unread"));
  await bell.click(bell.control("Mark all read"));

  const line = bell.panel.getByText("Nothing unread");
  await expect(line).toBeVisible();
  await expect(bell.titles).toHaveText(["Row 2", "Row 1"]);
  await expect(bell.control("Mark all read")).toBeDisabled();

  await user.receive({ title: "Fresh" });
  await expect.poll(user.unread).toBe(1);
  await bell.refresh();
  await expect(bell.titles).toHaveText(["Fresh"]);
  await expect(line).toHaveCount(0);
});

test("with no rows it is all caught up, with the app's mascot", async ({ load }) => {
  const bell = await load({ children: '<span slot="empty">An owl</span>' });
  await expect(bell.page.getByText("An owl")).toBeHidden();
  await bell.open();
  await expect(bell.panel).toContainText("You’re all caught up");
  await expect(bell.page.getByText("An owl")).toBeVisible();
});

test("it shows that it is loading", async ({ load, network, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  const page = network.hold("page", "request");
  await bell.button.click();
  await expect(bell.panel.getByRole("progressbar", { name: "Loading" })).toBeVisible();
  await expect(bell.control("Mark all read")).toBeDisabled();
  await page.release();
  await expect(bell.titles).toHaveText(["Row"]);
});

for (const [fault, kind, text] of [
  ["drop", "offline", "You’re offline"],
  ["failWith503", "error", "Couldn’t reach your notifications"],
] as const) {
  test(`the ${kind} state can be retried, and keeps what was loaded`, async ({
    load,
    network,
    user,
  }) => {
    await user.receive({ title: "Row" });
    const bell = await load();
    const problem = bell.panel.locator("[part~=problem]");
    network[fault]("page");
    await bell.button.click();
    await expect(problem).toContainText(text);
    expect(await bell.events()).toContainEqual(["error", kind]);

    await bell.control("Try again").focus();
    network.heal();
    await bell.press("Enter");
    await expect(bell.titles).toHaveText(["Row"]);
    await expect(problem).toHaveCount(0);

    network[fault]("page");
    await bell.refresh();
    await expect(problem).toContainText(text);
    await expect(bell.titles).toHaveText(["Row"]);
    await expect(bell.badge).toHaveText("1");
  });
}

test("it catches up by itself when the network returns", async ({ context, load, user }) => {
  await user.receive({ title: "Row" });
  const bell = await load();
  await expect(bell.badge).toHaveText("1");
  // The panel's code has come once its styles have.
  await expect(bell.page.locator("[part~=panel]")).toHaveCSS("font-size", "14px");
  await context.setOffline(true);
  await bell.button.click();
  await expect(bell.panel).toContainText("You’re offline");
  await context.setOffline(false);
  await expect(bell.titles).toHaveText(["Row"]);
});

test("an open panel recovers within seconds of a drop that the browser never noticed", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(1));
  network.drop("*");
  await bell.refresh();
  await expect(bell.panel).toContainText("You’re offline");
  await bell.page.waitForTimeout(8000);
  network.heal();
  await expect(bell.panel).not.toContainText("You’re offline", { timeout: 12_000 });
});
