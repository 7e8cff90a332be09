import { quoted } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

const HOUR = 3_600_000;
/** A replica's words, as dfinity/ic's tests expect them. The stand-in has no such delegations. */
const READ_ONLY = 'a delegation restricts the sender to query calls (permissions = "queries")';

test("an expired sign-in has its own words, and a renewed one carries on in the open panel", async ({
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(2));
  const problem = bell.panel.locator("[part~=problem]");
  await bell.page.evaluate((life) => window.delegate(life), -HOUR);
  await expect(problem).toHaveText("Your sign-in has expired");
  await bell.click(bell.main("Row 1"));
  await expect(bell.alert).toHaveText(
    `Couldn’t mark ${quoted("Row 1")} as read. Your sign-in has expired`,
  );
  expect(await bell.events()).toContainEqual(["error", "expired"]);

  await bell.page.evaluate((life) => window.delegate(life), HOUR);
  await expect(problem).toHaveCount(0);
  await bell.click(bell.main("Row 1"));
  await expect.poll(user.unread).toBe(1);
  expect(await bell.events()).not.toContainEqual(["toggle", false]);
  expect(await bell.counts()).not.toContain(0);
});

test("a change whose answer was lost waits for the renewal", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(1));
  network.drop("mark_read");
  await bell.click(bell.main("Row 1"));
  await expect(bell.notices).toHaveText("Still saving…");
  await bell.page.evaluate((life) => window.delegate(life), -HOUR);
  await expect(bell.panel).toContainText("Your sign-in has expired");
  network.heal();
  network.take();
  await expect
    .poll(async () => {
      await bell.refresh();
      return network.argsOf("mark_read").length;
    })
    .toBeGreaterThan(2);

  await bell.page.evaluate((life) => window.delegate(life), HOUR);
  await expect.poll(user.unread).toBe(0);
  await expect(bell.alert).toBeEmpty();
});

test("a sign-in for another canister is not called a network fault", async ({ load }) => {
  const bell = await load();
  await bell.page.evaluate((life) => window.delegate(life, "aaaaa-aa"), HOUR);
  await bell.button.click();
  await expect(bell.panel.locator("[part~=problem]")).toHaveText(
    /Your sign-in doesn’t allow this.*Sign in again, with full access\.$/,
  );
  expect(await bell.events()).toContainEqual(["error", "forbidden"]);
});

test("a read-only sign-in's change is rolled back, and says why", async ({ network, openWith }) => {
  const bell = await openWith(numbered(1));
  network.inject("mark_all_read", async () => ({ status: 400, body: READ_ONLY }));
  await bell.click(bell.control("Mark all read"));
  await expect(bell.alert).toHaveText("Couldn’t mark all as read. Your sign-in doesn’t allow this");
  await expect(bell.badge).toHaveText("1");
  expect(await bell.events()).toContainEqual(["error", "markAllRead forbidden"]);
});
