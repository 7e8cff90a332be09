// Nothing vanishes in silence: the texts that a merged row holds, and the rows that did not fit.

import { Principal } from "@icp-sdk/core/principal";
import { Inbox } from "../dist/inbox.js";
import type { Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

const CODE = { title: "The door code is 4711", subject: "chat", link: "/app/code" };
const OK = { title: "ok", subject: "chat", link: "/app/ok" };
const MAX_ROWS = 50;

const earlierTitles = (bell: Bell) => bell.panel.locator("[part~=earlier] [part~=title]");

test("a text that was replaced opens in place, with its own link", async ({ openWith, user }) => {
  const bell = await openWith([CODE, OK]);
  await expect(bell.titles).toHaveText(["ok"]);
  await bell.click(bell.control("+1 more"));
  await expect(earlierTitles(bell)).toHaveText([CODE.title]);
  await expect(bell.badge).toHaveText("1");

  await user.receive({ title: "See you", subject: "chat" });
  await bell.refresh();
  await expect(earlierTitles(bell)).toHaveText(["ok", CODE.title]);
  await bell.click(bell.control("Show less"));
  await expect(earlierTitles(bell)).toHaveCount(0);

  await bell.click(bell.control("+2 more"));
  await bell.click(bell.panel.getByRole("link", { name: CODE.title }));
  await expect(bell.page).toHaveURL(/\/app\/code$/);
  await expect.poll(user.unread).toBe(0);
});

test("a sixth kind on one subject shows, and the one that it covers can be read", async ({
  openWith,
}) => {
  const kinds = ["bid", "like", "comment", "outbid", "ending", "sale"];
  const bell = await openWith(kinds.map((kind) => ({ title: kind, kind, subject: "auction" })));
  await expect(bell.titles).toHaveText(["sale", "outbid", "comment", "like", "bid"]);
  await expect(bell.rows.locator("[part~=pill]")).toHaveCount(0);
  // With no link, the row itself opens too.
  await bell.click(bell.main("sale"));
  await expect(earlierTitles(bell)).toHaveText(["ending"]);
});

test("earlier texts that cannot be read say so, and can be tried again", async ({
  network,
  openWith,
}) => {
  const bell = await openWith([CODE, OK]);
  network.drop("earlier");
  await bell.click(bell.control("+1 more"));
  await expect(bell.rows).toContainText("Couldn’t load these");
  network.heal();
  await bell.control("Try again").press("Enter");
  await expect(bell.panel.getByRole("link", { name: CODE.title })).toBeFocused();
});

test("a name in an isolate leaves the amount on its own side", async ({ openWith }) => {
  const bell = await openWith([
    { title: "Transfer from \u2068سارة\u2069: 20 tokens", subject: "transfer" },
  ]);
  const [name, amount] = await bell.titles.evaluate(({ firstChild: text }) =>
    ["س", "2"].map((letter) => {
      const range = new Range();
      const at = text!.textContent!.indexOf(letter);
      range.setStart(text!, at);
      range.setEnd(text!, at + 1);
      return range.getBoundingClientRect().x;
    }),
  );
  expect(amount).toBeGreaterThan(name);
});

test("the list ends with how many rows were lost, until all are marked read", async ({
  network,
  openWith,
}) => {
  const bell = await openWith(numbered(MAX_ROWS + 3));
  const missed = bell.panel.locator("[part~=missed]");
  await expect(missed).toHaveText("3 unread notifications were lost because your inbox was full.");

  const call = network.hold("mark_all_read", "request");
  await bell.click(bell.control("Mark all read"));
  await expect(missed).toHaveCount(0);
  await call.release();
  await bell.saved();
  await bell.refresh();
  await expect(missed).toHaveCount(0);
});

test("with no row left, the loss is still told, and can be marked read", async ({ load, user }) => {
  await user.receive(...numbered(MAX_ROWS + 1));
  await user.canister.dismiss(BigUint64Array.from((await user.rows()).map(({ id }) => id)), []);
  const bell = await load();
  await bell.open();
  await expect(bell.panel).toContainText("1 unread notification was lost");
  await bell.click(bell.control("Mark all read"));
  await bell.saved();
  await bell.refresh();
  await expect(bell.panel.locator("[part~=missed]")).toHaveCount(0);
  await expect(bell.control("Mark all read")).toBeDisabled();
});

test("the client gives a row's earlier texts, and counts its people", async ({ gateway, user }) => {
  const [ann, bob] = [1, 2].map((seed) => Principal.selfAuthenticating(Uint8Array.of(seed)));
  await user.receive(
    { ...CODE, actor: ann, level: "Urgent" },
    { ...OK, actor: bob },
    { ...OK, actor: bob },
  );
  const inbox = new Inbox(gateway);
  inbox.setIdentity(user.identity);
  await inbox.open();
  expect(inbox.state).toMatchObject({ missed: 0, rows: [{ count: 3, actorCount: 2, earlier: 1 }] });
  expect(await inbox.earlier(inbox.state.rows[0])).toEqual([
    {
      kind: "note",
      title: CODE.title,
      link: CODE.link,
      level: "urgent",
      actor: ann.toText(),
      data: [],
      at: expect.any(Date),
    },
  ]);
  inbox.setIdentity(null);
});
