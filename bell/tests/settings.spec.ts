import { Principal } from "@icp-sdk/core/principal";
import { quoted } from "./support/bell.js";
import { expect, numbered, test, User } from "./support/test.js";

const actor = Principal.selfAuthenticating(Uint8Array.of(1));
const ROW = { title: "Row", kind: "price_changed", subject: "vendor:42", actor };

for (const [item, listed, matching, other] of [
  [
    `Mute ${quoted("price changed")} notifications`,
    `${quoted("price changed")} notifications from guest`,
    { kind: ROW.kind },
    { subject: ROW.subject, actor },
  ],
  [
    `Mute updates about ${quoted("Row")}`,
    `Updates about ${quoted("Row")} from guest`,
    { subject: ROW.subject },
    { kind: ROW.kind, actor },
  ],
  [
    `Mute the person behind ${quoted("Row")}`,
    `The person behind ${quoted("Row")}`,
    { actor },
    { kind: ROW.kind },
  ],
] as const) {
  test(`the menu's "${item}" mutes just that, until it is unmuted`, async ({ openWith, user }) => {
    const mutes = async () => (await user.preferences()).mutes.length;
    const bell = await openWith([ROW]);
    await bell.choose("Row", item);
    await expect(bell.panel.getByRole("status")).toContainText(item.replace("Mute", "Muted"));
    await expect.poll(mutes).toBe(1);
    const outcomes = await user.receive({ title: "A", ...matching }, { title: "B", ...other });
    expect(outcomes).toEqual(["Muted", "Appended"]);

    // Its words outlast the row that they came from.
    await user.canister.dismiss(BigUint64Array.from((await user.rows()).map(({ id }) => id)), []);
    await bell.page.reload();
    await bell.open();
    await bell.openSettings();
    await expect(bell.panel.getByRole("listitem")).toContainText([listed]);
    await bell.click(bell.control("Unmute"));
    await expect(bell.panel).toContainText("Nothing is muted");
    await bell.saved();
    expect(await mutes()).toBe(0);
    await bell.press("Escape");
    await expect
      .poll(() => bell.page.evaluate(() => JSON.stringify(localStorage)))
      .not.toContain("Row");
  });
}

for (const how of ["signs out", "leaves, and another signs in"]) {
  test(`a muted row's title is erased when its user ${how}`, async ({
    load,
    openWith,
    replica,
  }) => {
    let bell = await openWith([{ title: "Test results" }]);
    const stored = () => bell.page.evaluate(() => JSON.stringify(localStorage));
    await bell.choose("Test results", /updates about/);
    await bell.saved();
    expect(await stored()).toContain("Test results");

    if (how === "signs out") {
      await bell.page.evaluate(() => window.signIn(undefined));
    } else {
      await bell.page.close();
      bell = await load({ key: new User(replica).key });
      await expect(bell.button).toBeVisible();
    }
    expect(await stored()).toBe("{}");
  });
}

test("Undo waits for the mute that it undoes", async ({ network, openWith, user }) => {
  const bell = await openWith([ROW]);
  const mute = network.hold("mute", "request");
  await bell.choose("Row", /notifications$/);
  await bell.click(bell.control("Undo"));
  await bell.refresh();
  expect(network.argsOf("unmute")).toEqual([]);

  await mute.release();
  await expect.poll(() => network.argsOf("unmute")).toHaveLength(1);
  await expect.poll(async () => (await user.preferences()).mutes).toEqual([]);
});

test("a mute that fails takes back its notice", async ({ network, openWith }) => {
  const bell = await openWith([ROW]);
  network.reject("mute");
  await bell.choose("Row", /notifications$/);
  await expect(bell.alert).toHaveText(`Couldn’t mute ${quoted("price changed")} notifications.`);
  await expect(bell.panel.getByRole("status")).toBeEmpty();
});

test("quiet hours start in the browser's zone, and can be changed and turned off", async ({
  load,
  user,
}) => {
  const saved = async () =>
    (await user.preferences()).quiet_hours.find((it) => it.start !== it.end);
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  const toggle = bell.panel.getByRole("switch", { name: "Quiet hours" });
  await bell.click(toggle);
  await expect.poll(saved).toEqual({ start: "22:00", end: "07:00", zone: "Europe/Berlin" });

  await bell.panel.getByLabel("From").fill("07:00");
  await expect(bell.panel).toContainText("Choose two different times.");
  await expect(bell.control("Save")).toBeDisabled();
  await bell.panel.getByLabel("From").fill("23:30");
  await bell.panel.getByLabel("Time zone").pressSequentially("New Y");
  await bell.click(bell.control("Save"));
  await expect.poll(saved).toEqual({ start: "23:30", end: "07:00", zone: "America/New_York" });
  await expect(bell.notices).toHaveText("Quiet hours saved");

  await bell.page.reload();
  await bell.open();
  await bell.openSettings();
  await expect(bell.panel.getByLabel("From")).toHaveValue("23:30");
  await expect(bell.panel.getByLabel("Time zone")).toHaveValue("America/New_York");
  await bell.click(toggle);
  await expect.poll(saved).toBeUndefined();
  await bell.refresh();
  await expect(toggle).not.toBeChecked();

  await bell.page.reload();
  await bell.open();
  await bell.openSettings();
  await bell.click(toggle);
  await expect.poll(saved).toEqual({ start: "23:30", end: "07:00", zone: "America/New_York" });
});

test("a zone is found by its city's name of today, and the canister knows every one", async ({
  load,
  user,
}) => {
  const hours = { start: "22:00", end: "07:00" };
  await user.canister.set_quiet_hours([{ ...hours, zone: "Asia/Tokyo" }]);
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  const field = bell.panel.getByLabel("Time zone");
  for (const zone of ["Europe/Berlin", "UTC", "Asia/Kolkata", "Europe/Kyiv"]) {
    await field.blur();
    await field.pressSequentially(zone.split("/").at(-1)!);
    await expect(field).toHaveValue(zone);
  }

  const notTheBrowsers = await field.evaluate((select: HTMLSelectElement) =>
    [...select.options]
      .map(({ value }) => value)
      .filter((zone) => !Intl.supportedValuesOf("timeZone").includes(zone)),
  );
  for (const zone of notTheBrowsers) {
    expect(await user.canister.set_quiet_hours([{ ...hours, zone }]), zone).toEqual({ Ok: null });
  }
});

test("leaving an edit behind asks what to do with it", async ({ load, user }) => {
  await user.canister.set_quiet_hours([{ start: "22:00", end: "07:00", zone: "UTC" }]);
  const bell = await load();
  const until = bell.panel.getByLabel("Until");
  await bell.open();
  await bell.openSettings();
  await until.fill("09:00");
  await bell.click(bell.control("Back"));
  await expect(bell.notices).toContainText("Quiet hours have unsaved edits");
  await bell.click(bell.control("Discard"));
  await bell.openSettings();
  await expect(until).toHaveValue("07:00");

  await until.fill("08:00");
  await bell.button.click();
  await bell.open();
  await bell.click(bell.control("Save"));
  await expect(bell.notices).toHaveText("Quiet hours saved");
  expect((await user.preferences()).quiet_hours[0]?.end).toBe("08:00");
});

test("a menu offers no mute that exists, and none for a row that would come anyway", async ({
  openWith,
  user,
}) => {
  await user.receive(ROW, { title: "Alarm", level: "Urgent" });
  await user.canister.mute({ kind: [ROW.kind], producer: [], subject_ref: [], actor: [] });
  const bell = await openWith([]);
  const expectItems = async (title: string, items: (string | RegExp)[]) => {
    await bell.click(bell.control("More options", bell.row(title)));
    await expect(bell.page.getByRole("menuitem")).toHaveText(["Mark as read", ...items]);
    await bell.press("Escape");
  };
  await expectItems("Alarm", ["Urgent notifications can’t be muted"]);
  await expectItems("Row", [/updates about/, /the person/]);
  await bell.choose("Row", /updates about/);
  await expect(bell.notices.last()).toContainText("Urgent notifications always get through.");
  await bell.choose("Row", /the person/);
  await expectItems("Row", ["Already muted"]);
});

test("the app's words for a mute are given the row, where one is known", async ({
  openWith,
  user,
}) => {
  await user.canister.mute({ kind: [], producer: [], subject_ref: ["drop:7"], actor: [] });
  const bell = await openWith([ROW]);
  await bell.page.evaluate(() => {
    window.bell.strings = { actor: (_, row) => `who sent a ${row?.kind}` };
  });
  await bell.choose("Row", "Mute who sent a price_changed");
  await bell.openSettings();
  await expect(bell.panel.getByRole("listitem")).toHaveText([
    /^Updates about one item\s*Unmute$/,
    /^Who sent a price_changed/,
  ]);
});

test("quiet hours that cannot be saved stay in the form", async ({ load, network, user }) => {
  await user.canister.set_quiet_hours([{ start: "22:00", end: "07:00", zone: "UTC" }]);
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  network.reject("set_quiet_hours");
  await bell.panel.getByLabel("Until").fill("08:15");
  await bell.click(bell.control("Save"));
  await expect(bell.alert).toHaveText("Couldn’t save quiet hours.");
  await expect(bell.panel.getByLabel("Until")).toHaveValue("08:15");
  await expect(bell.control("Save")).toBeEnabled();
});

test("Clear read removes the read rows, among them one whose marking is under way", async ({
  network,
  openWith,
  user,
}) => {
  const bell = await openWith(numbered(3));
  const marking = network.hold("mark_read", "request");
  await bell.choose("Row 2", "Mark as read");
  await bell.openSettings();
  await bell.click(bell.control("Clear read"));
  await bell.click(bell.control("Back"));
  await expect(bell.titles).toHaveText(["Row 3", "Row 1"]);

  await marking.release();
  await expect.poll(user.titles).toEqual(["Row 3", "Row 1"]);
});
