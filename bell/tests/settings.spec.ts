import { Principal } from "@icp-sdk/core/principal";
import { expect, numbered, test } from "./support/test.js";

const actor = Principal.selfAuthenticating(Uint8Array.of(1));
const ROW = { title: "Row", kind: "price_changed", subject: "vendor:42", actor };

for (const [item, listed, matching, other] of [
  [
    "Mute “price changed” notifications",
    "“price changed” notifications from guest",
    { kind: ROW.kind },
    { subject: ROW.subject, actor },
  ],
  [
    "Mute updates about vendor:42",
    "Updates about vendor:42 from guest",
    { subject: ROW.subject },
    { kind: ROW.kind, actor },
  ],
  [
    `Mute activity by ${actor.toText().slice(0, 11)}…`,
    `Activity by ${actor.toText().slice(0, 11)}…`,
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

    await bell.openSettings();
    await expect(bell.panel.getByRole("listitem")).toContainText([listed]);
    await bell.control("Unmute").click();
    await expect(bell.panel).toContainText("Nothing is muted");
    await expect.poll(mutes).toBe(0);
  });
}

test("Undo waits for the mute that it undoes", async ({ network, openWith, user }) => {
  const bell = await openWith([ROW]);
  const mute = network.hold("mute", "request");
  await bell.choose("Row", /notifications$/);
  await bell.control("Undo").click();
  await bell.refresh();
  expect(network.argsOf("unmute")).toEqual([]);

  await mute.release();
  await expect.poll(() => network.argsOf("unmute")).toHaveLength(1);
  await expect.poll(async () => (await user.preferences()).mutes).toEqual([]);
});

test("a mute that fails takes back its notice", async ({ network, openWith }) => {
  const bell = await openWith([ROW]);
  network.drop("mute");
  await bell.choose("Row", /notifications$/);
  await expect(bell.alert).toHaveText("Couldn’t mute that.");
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
  await toggle.click();
  await expect.poll(saved).toEqual({ start: "22:00", end: "07:00", zone: "Europe/Berlin" });

  await bell.panel.getByLabel("From").fill("07:00");
  await expect(bell.panel).toContainText("Choose two different times.");
  await expect(bell.control("Save")).toBeDisabled();
  await bell.panel.getByLabel("From").fill("23:30");
  await bell.panel.getByLabel("Time zone").selectOption("America/New York");
  await bell.control("Save").click();
  await expect.poll(saved).toEqual({ start: "23:30", end: "07:00", zone: "America/New_York" });

  await bell.page.reload();
  await bell.open();
  await bell.openSettings();
  await expect(bell.panel.getByLabel("From")).toHaveValue("23:30");
  await expect(bell.panel.getByLabel("Time zone")).toHaveValue("America/New_York");
  await toggle.click();
  await expect.poll(saved).toBeUndefined();
  await bell.refresh();
  await expect(toggle).not.toBeChecked();
});

test("quiet hours that cannot be saved stay in the form", async ({ load, network, user }) => {
  await user.canister.set_quiet_hours([{ start: "22:00", end: "07:00", zone: "UTC" }]);
  const bell = await load();
  await bell.open();
  await bell.openSettings();
  network.drop("set_quiet_hours");
  await bell.panel.getByLabel("Until").fill("08:15");
  await bell.control("Save").click();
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
  await bell.control("Clear read").click();
  await bell.control("Back").click();
  await expect(bell.titles).toHaveText(["Row 3", "Row 1"]);

  await marking.release();
  await expect.poll(user.titles).toEqual(["Row 3", "Row 1"]);
});
