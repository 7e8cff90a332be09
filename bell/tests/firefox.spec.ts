// All that rests on the browser, again in Firefox: popovers, focus, layout, selection, forms,
// storage, locks and requests that outlive their page.

import type { KeyInput } from "puppeteer-core";
import { test } from "./support/firefox.js";
import { expect, numbered } from "./support/test.js";

const TITLES = ".main .title";
const UNREAD_TITLES = `.unread ${TITLES}`;
const DISMISS = "[aria-label=Dismiss]";
const OPTIONS = "button[aria-label='More options']";
const SETTINGS = "[aria-label='Notification settings']";

// One after another, in one Firefox.
test.describe.configure({ mode: "default" });

test("it counts, lists, marks and dates rows, with the clock 10 minutes slow", async ({
  loadInFirefox,
  network,
  user,
}) => {
  network.latencyMs = 200;
  await user.receive(...numbered(3));
  const bell = await loadInFirefox({ clockErrorMs: -600_000, attributes: 'page-size="2"' });
  await bell.expectTexts(".badge", ["3"]);
  await bell.open();
  await bell.expectTexts("time", ["Just now", "Just now"]);
  await bell.click(".load-more");
  await bell.expectTexts(TITLES, ["Row 3", "Row 2", "Row 1"]);
  await bell.click("[part~=mark-all]");
  await bell.expectTexts(".badge", []);
  await expect.poll(user.unread).toBe(0);
});

test("a marking outlives a link to another site", async ({ loadInFirefox, user }) => {
  const link = `${process.env.DEMO_URL}/demo.css`;
  await user.receive({ title: "Linked", link });
  const bell = await loadInFirefox();
  await bell.open();
  await bell.click(".main");
  await expect.poll(() => bell.page.url()).toBe(link);
  await expect.poll(user.unread).toBe(0);
});

test("Mute, Undo and a reload leave no mute", async ({ loadInFirefox, network, user }) => {
  await user.receive({ title: "Row" });
  const bell = await loadInFirefox();
  const mute = network.hold("mute", "reply");
  await bell.open();
  await bell.click(OPTIONS);
  await bell.click("[role=menuitem]:last-child");
  await bell.click(".notice button");
  await mute.caught;
  await bell.page.reload();
  await bell.saved();
  expect((await user.preferences()).mutes).toEqual([]);
});

test("a double click deletes one row, and a lost reply is no failure", async ({
  loadInFirefox,
  network,
  user,
}) => {
  await user.receive(...numbered(3));
  const bell = await loadInFirefox();
  await bell.open();
  network.inject("dismiss", (forward) => forward().then(() => undefined));
  await bell.click(DISMISS, 2);
  await bell.expectTexts(".message", [expect.stringContaining("Still saving")]);
  network.heal();
  await bell.saved();
  await bell.expectTexts(".message", []);
  expect(await user.titles()).toEqual(["Row 2", "Row 1"]);
});

test("the keyboard walks rows and menus, undoes, and returns to the bell", async ({
  loadInFirefox,
  user,
}) => {
  await user.receive(...numbered(2));
  const bell = await loadInFirefox();
  const { keyboard } = bell.page;
  await bell.open();
  const steps: [KeyInput[], string][] = [
    [["ArrowDown"], "Row 2"],
    [["Delete"], "Row 1"],
    [["Control", "z"], "Row 2"],
    [["Tab"], "Dismiss"],
    [["Tab"], "More options"],
    [["Enter"], "Mark as read"],
    [["Shift", "Tab"], "More options"],
    [["Enter"], "Mark as read"],
    [["Escape"], "More options"],
    [["Enter"], "Mark as read"],
    [["Tab"], "Row 1"],
    [["Escape"], "Notifications, 2 unread"],
  ];
  for (const [keys, focused] of steps) {
    for (const key of keys) await keyboard.down(key);
    for (const key of keys) await keyboard.up(key);
    await expect.poll(bell.focused, { message: keys.join("+") }).toBe(focused);
  }
  await bell.expectTexts(":popover-open", []);
});

test("text can be selected, in a link too", async ({ loadInFirefox, user }) => {
  await user.receive({ title: "Plain", body: "4711" }, { title: "Link", body: "0815", link: "/x" });
  const bell = await loadInFirefox();
  const { mouse } = bell.page;
  await bell.open();
  for (const [tag, code] of Object.entries({ button: "4711", a: "0815" })) {
    const { x, y } = (await (await bell.aim(`${tag} .body`)).boundingBox())!;
    await mouse.move(x + 1, y + 9);
    await mouse.down();
    await mouse.move(x + 100, y + 9, { steps: 4 });
    await mouse.up();
    expect(await bell.page.evaluate(() => String(getSelection()))).toBe(code);
  }
  await bell.expectTexts(UNREAD_TITLES, ["Link", "Plain"]);
});

test("quiet hours take a zone by its city, and come back as they were", async ({
  loadInFirefox,
  user,
}) => {
  const bell = await loadInFirefox();
  await bell.open();
  await bell.click(SETTINGS);
  await bell.click("[role=switch]");
  await (await bell.aim("select")).type("Kolkata");
  for (const control of [".primary", "[role=switch]", "[role=switch]"]) await bell.click(control);
  await bell.saved();
  await bell.page.screenshot({ path: test.info().outputPath("settings.png") });
  expect((await user.preferences()).quiet_hours).toEqual([
    { start: "22:00", end: "07:00", zone: "Asia/Kolkata" },
  ]);
});

for (const dir of ["ltr", "rtl"]) {
  test(`at 360 px, ${dir}, the panel fits, and cut text opens`, async ({ loadInFirefox, user }) => {
    await user.receive(
      { title: "طلب جديد", body: "تم استلام طلبك." },
      { title: "Backup failed", kind: "fail", body: "No space left on the device. ".repeat(5) },
    );
    const bell = await loadInFirefox({ html: `lang="en" dir="${dir}"` });
    await bell.page.setViewport({ width: 360, height: 640 });
    await bell.open();
    await bell.expectTexts(".expand", ["Show full text"]);
    const height = async () => (await (await bell.aim(".body")).boundingBox())!.height;
    expect(await height()).toBe(36);
    await bell.click(".expand");
    expect(await height()).toBeGreaterThan(36);

    await bell.click(OPTIONS);
    for (const popup of [".panel", ".menu:popover-open"]) {
      const { x, width } = (await (await bell.aim(popup)).boundingBox())!;
      expect([x >= 8, x + width <= 352], popup).toEqual([true, true]);
    }
    await bell.page.screenshot({ path: test.info().outputPath(`${dir}.png`) });
  });
}
