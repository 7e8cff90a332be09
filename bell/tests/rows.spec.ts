import { expect, test } from "./support/test.js";

test("a row has an icon, a title, a body and a time; unread rows stand out", async ({
  openWith,
  user,
}) => {
  await user.receive({ title: "Old", kind: "export_finished" });
  await user.canister.mark_all_read([]);
  const bell = await openWith([{ title: "New", kind: "claim", body: "A body" }]);

  await expect(bell.titles).toHaveText(["New", "Old"]);
  await expect(bell.row("New").locator("[part~=body]")).toHaveText("A body");
  await expect(bell.row("New").getByRole("img", { name: "Unread" })).toHaveCSS(
    "background-color",
    "rgb(29, 95, 224)",
  );
  await expect(bell.row("Old").getByRole("img", { name: "Unread" })).toHaveCount(0);
  await expect(bell.titles.first()).toHaveCSS("font-weight", "600");
  await expect(bell.titles.last()).toHaveCSS("font-weight", "400");
  await expect(bell.titles.last()).toHaveCSS("color", "rgb(91, 98, 112)");

  const icons = bell.rows.locator("[part~=icon] path");
  expect(await icons.first().getAttribute("d")).not.toBe(await icons.last().getAttribute("d"));

  const [{ created_at }] = await user.rows();
  const exact = new Date(Number(created_at / 1_000_000n));
  const time = bell.row("New").locator("time");
  await expect(time).toHaveText("Just now");
  await expect(time).toHaveAttribute("datetime", exact.toISOString());
  await expect(time).toHaveAttribute("title", /^\w+day, \w+ \d+, \d{4} at \d+:\d\d/);
});

test("times age from minutes to a date", async ({ openWith }) => {
  const bell = await openWith([{ title: "Row" }]);
  const time = bell.rows.locator("time");
  const sent = Date.parse((await time.getAttribute("datetime"))!);

  const ages = [
    [5, "5m ago"],
    [150, "2h ago"],
    [24 * 60, /^(Yesterday|24h ago|2d ago)$/],
    [30 * 24 * 60, /^[A-Z][a-z]{2} \d+(, \d{4})?$/],
    [400 * 24 * 60, /^[A-Z][a-z]{2} \d+, \d{4}$/],
  ] as const;
  for (const [minutes, text] of ages) {
    await bell.page.clock.setFixedTime(sent + (minutes + 0.5) * 60_000);
    await bell.page.evaluate(() => (window.bell.strings = {}));
    await expect(time).toHaveText(text);
  }
});

test("icons are tinted by level", async ({ openWith }) => {
  const levels = ["Low", "Normal", "Urgent"] as const;
  const bell = await openWith([...levels.map((level) => ({ title: `${level} row`, level }))]);
  const tints = await bell.rows
    .locator("[part~=icon]")
    .evaluateAll((icons) => icons.map((icon) => getComputedStyle(icon).color));
  expect(new Set(tints).size).toBe(3);
  await expect(bell.row("Urgent row").locator("[part~=meta]")).toContainText("Urgent");
});

test("a coalesced row has a tally, and nothing to open if the count says it all", async ({
  openWith,
}) => {
  const claim = { title: "Claimed", tallyBody: "{count} claims" };
  const bell = await openWith(Array.from({ length: 12 }, () => claim));
  await expect(bell.rows.locator("[part~=pill]")).toHaveText("×12");
  await expect(bell.rows).toContainText("12 claims");
  await expect(bell.rows.locator("time")).toHaveText(["Just now"]);
  await expect(bell.rows.locator("[part~=expand]")).toHaveCount(0);
});

test("markup is shown as text", async ({ openWith }) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b> &amp;';
  const bell = await openWith([
    { title: markup, body: markup, kind: "<i>kind</i>", subject: "<u>s</u>" },
  ]);
  await bell.click(bell.control("More options"));
  await expect(bell.titles).toHaveText([markup]);
  await expect(bell.rows.locator("[part~=body]")).toHaveText(markup);
  await expect(bell.page.getByRole("menu")).toContainText("<i>kind</i>");
  await expect(bell.panel.locator("img, b, i, u")).toHaveCount(0);
});

test("a link that the gate would refuse is not a link", async ({ load, network, user }) => {
  const unsafe = [
    "javascript:void(0)",
    "//localhost/x",
    "/\\localhost/x",
    "/\t/localhost/x",
    " http://localhost",
    "data:text/html,x",
  ];
  // The gate lets none of them in, so each is written over a stand-in of its length in the reply.
  const harmless = unsafe.map((link, index) => `/${index}`.padEnd(link.length, "~"));
  await user.receive(...harmless.map((link, index) => ({ title: `Row ${index}`, link })));
  await user.receive(
    { title: "Path", link: "/a?b#c" },
    { title: "URL", link: "HTTP://localhost/" },
  );
  network.inject("page", async (forward) => {
    const reply = await forward();
    const body = reply.body as Buffer;
    harmless.forEach((link, index) => body.write(unsafe[index], body.indexOf(link)));
    return reply;
  });
  const bell = await load({ agentOptions: { verifyQuerySignatures: false } });
  await bell.open();
  await expect(bell.rows).toHaveCount(unsafe.length + 2);
  await expect(bell.panel.getByRole("link").locator("[part~=title]")).toHaveText(["URL", "Path"]);
});

test("long text is cut; a click or a button shows it all, and Show less cuts it again", async ({
  openWith,
  user,
}) => {
  const body = "a line of a log\n".repeat(12);
  const long = "W".repeat(250);
  const bell = await openWith([
    { title: "Linked", body, link: "/app/" },
    { title: long, body },
  ]);
  const height = async (title: string) => (await bell.row(title).boundingBox())!.height;
  expect(await height(long)).toBeLessThan(150);
  expect(await height("Linked")).toBeLessThan(150);
  expect((await bell.titles.first().boundingBox())!.width).toBeLessThan(300);

  await bell.click(bell.control("Show full text", bell.row("Linked")));
  await bell.click(bell.main(long));
  await expect.poll(() => height("Linked")).toBeGreaterThan(250);
  await expect.poll(() => height(long)).toBeGreaterThan(250);
  await expect.poll(user.unread).toBe(1);

  await bell.click(bell.control("Show less", bell.row(long)));
  await expect.poll(() => height(long)).toBeLessThan(150);
});

test("Show full text is offered for what is cut at this width, and for nothing else", async ({
  openWith,
}) => {
  const wide = "W".repeat(30);
  const bell = await openWith([{ title: wide }, { title: "i".repeat(60), body: "Short" }]);
  await expect(bell.control("Show full text")).toHaveCount(0);
  await bell.page.setViewportSize({ width: 300, height: 600 });
  await expect(bell.control("Show full text", bell.row(wide))).toBeVisible();
  await expect(bell.control("Show full text")).toHaveCount(1);
  await bell.page.setViewportSize({ width: 600, height: 600 });
  await expect(bell.control("Show full text")).toHaveCount(0);
});

test("text can be selected, which neither follows a link nor marks the row", async ({
  openWith,
}) => {
  const bell = await openWith([
    { title: "Plain", body: "4711" },
    { title: "Linked", body: "0815", link: "/app/target" },
  ]);
  await bell.still();
  for (const code of ["4711", "0815"]) {
    const { x, y } = (await bell.panel.getByText(code).boundingBox())!;
    await bell.page.mouse.move(x + 1, y + 9);
    await bell.page.mouse.down();
    await bell.page.mouse.move(x + 100, y + 9, { steps: 4 });
    await bell.page.mouse.up();
    expect(await bell.page.evaluate(() => String(getSelection()))).toBe(code);
  }
  await expect(bell.unreadTitles).toHaveCount(2);
  await bell.click(bell.main("Linked"));
  await expect(bell.page).toHaveURL(/target$/);
});
