import { AxeBuilder } from "@axe-core/playwright";
import type { Bell } from "./support/bell.js";
import { expect, numbered, test } from "./support/test.js";

const DARK = "rgb(27, 29, 34)";
const LIGHT = "rgb(255, 255, 255)";

/** Also leaves a screenshot of the state in test-results/. */
async function expectAccessible(bell: Bell, state: string): Promise<void> {
  await bell.page.screenshot({ path: test.info().outputPath(`${state}.png`) });
  const { violations } = await new AxeBuilder({ page: bell.page })
    .options({ preload: false })
    .setLegacyMode()
    .analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, state).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test.describe(colorScheme, () => {
    test.use({ colorScheme, viewport: { width: 560, height: 700 } });

    test("every state passes axe", async ({ load, network, user }) => {
      test.slow();
      const bell = await load({ attributes: 'page-size="4"' });
      await bell.refresh();
      const loading = network.hold("page", "request");
      await bell.button.click();
      await expect(bell.panel).toHaveCSS("background-color", colorScheme === "dark" ? DARK : LIGHT);
      await expectAccessible(bell, "loading");
      network.drop("page");
      await loading.drop();
      await expect(bell.panel).toContainText("offline");
      await expectAccessible(bell, "offline");
      network.heal();
      await bell.refresh();
      await expectAccessible(bell, "empty");

      const old = {
        title: "Payout sent",
        kind: "payout",
        body: "42 ICP",
        level: "Urgent",
      } as const;
      await user.receive({ title: "Oldest" }, old, old);
      await user.canister.mark_all_read([]);
      const claim = { title: "Claimed", kind: "claim", link: "/app/", actor: user.principal };
      await user.receive(
        { title: "A review", kind: "review", body: "Five stars. ".repeat(12), level: "Low" },
        claim,
        claim,
        { ...old, title: "Cycle runway", kind: "cycle_runway" },
      );
      await bell.refresh();
      await bell.row("Claimed").hover();
      await expectAccessible(bell, "rows");
      await bell.click(bell.control("More options", bell.row("Claimed")));
      await expect(bell.page.getByRole("menuitem")).toHaveCount(4);
      await expectAccessible(bell, "menu");
      await bell.click(bell.page.getByRole("menuitem", { name: "the person behind" }));
      await expectAccessible(bell, "notice");

      await bell.openSettings();
      await bell.click(bell.panel.getByRole("switch"));
      await bell.panel.getByLabel("From").fill("21:00");
      await expectAccessible(bell, "settings");
      await bell.click(bell.control("Back"));
      await expectAccessible(bell, "unsaved");
      await bell.click(bell.control("Discard"));

      await bell.click(bell.filter("Unread"));
      await bell.click(bell.control("Mark all read"));
      await expectAccessible(bell, "nothing-unread");
      network.failWith503("page");
      network.reject("dismiss", "Your daily allowance is spent");
      network.drop("mute");
      await bell.dismiss("Claimed");
      await bell.choose("A review", /notifications$/);
      await expect(bell.notices).toContainText(["Still saving"]);
      await expect(bell.alert).not.toBeEmpty();
      await expect(bell.panel).toContainText("Try again");
      await expectAccessible(bell, "failure");

      network.heal();
      await bell.page.evaluate(() => window.delegate(-60_000));
      await expect(bell.panel).toContainText("Your sign-in has expired");
      await expectAccessible(bell, "expired");
    });

    test("the theme attribute overrides the page", async ({ load }) => {
      const bell = await load({
        attributes: `theme="${colorScheme === "dark" ? "light" : "dark"}"`,
      });
      await bell.open();
      await expect(bell.panel).toHaveCSS("background-color", colorScheme === "dark" ? LIGHT : DARK);
    });
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 320, height: 568 }, isMobile: true, hasTouch: true });

  test("the panel and its menus fit the screen, and a row's buttons need no hover", async ({
    load,
    user,
  }) => {
    await user.receive(...numbered(12));
    const bell = await load();
    await bell.button.tap();
    await expect(bell.rows).toHaveCount(12);
    expect(await bell.panel.boundingBox()).toEqual({ x: 8, y: 58, width: 304, height: 502 });
    await expect(bell.control("Dismiss", bell.row("Row 10"))).toHaveCSS("opacity", "1");

    await bell.still();
    await bell.control("More options", bell.row("Row 1")).tap();
    await expect(bell.page.getByRole("menu")).toBeInViewport({ ratio: 1 });
    await expectAccessible(bell, "phone");
    await bell.press("Escape");
    await bell.openSettings();
    await bell.still();
    await bell.panel.getByRole("switch").tap();
    await expect(bell.control("Save")).toBeInViewport({ ratio: 1 });
    await expectAccessible(bell, "phone-settings");
  });

  test("every control is 44 px each way, and a row's two buttons do not touch", async ({
    load,
    user,
  }) => {
    const tooSmall = (bell: Bell) =>
      bell.page
        .locator("notify-bell")
        .locator("a, button, input, select")
        .evaluateAll((controls) =>
          controls
            .map((control) => [control.outerHTML, control.getBoundingClientRect()] as const)
            .filter(([, { width, height }]) => Math.min(width, height) < 44),
        );
    await user.receive(
      ...numbered(2),
      { title: "Tidal Glass was claimed", kind: "claim", body: "A collector claimed an edition." },
      { title: "Backup failed", kind: "fail", body: "No space left on the device. ".repeat(5) },
    );
    const bell = await load({ attributes: 'page-size="3"' });
    await bell.page.setViewportSize({ width: 360, height: 740 });
    await bell.open();
    const [dismiss, options] = await Promise.all(
      ["Dismiss", "More options"].map((name) => bell.control(name).first().boundingBox()),
    );
    expect(options!.y).toBeGreaterThan(dismiss!.y + dismiss!.height);

    await bell.choose("Row 2", /notifications$/);
    await expectAccessible(bell, "touch-rows");
    await bell.click(bell.control("More options").first());
    await expect(bell.page.getByRole("menuitem").first()).toBeVisible();
    expect(await tooSmall(bell)).toEqual([]);
    await bell.press("Escape");
    await bell.openSettings();
    await bell.click(bell.panel.getByRole("switch"));
    expect(await tooSmall(bell)).toEqual([]);
    await expectAccessible(bell, "touch-settings");
  });
});

for (const [colorScheme, dir] of [
  ["light", "ltr"],
  ["dark", "rtl"],
] as const) {
  test.describe(() => {
    test.use({
      colorScheme,
      viewport: { width: 360, height: 740 },
      isMobile: true,
      hasTouch: true,
    });

    test(`earlier texts and lost rows pass axe, ${colorScheme} and ${dir}`, async ({
      openWith,
    }) => {
      const chat = { kind: "message", subject: "chat" };
      const bell = await openWith(
        [
          ...numbered(51),
          { ...chat, title: "The door code is 4711", body: "Ring twice.", link: "/app/" },
          { ...chat, title: "Call me", level: "Urgent" },
          { ...chat, title: "ok" },
        ],
        { attributes: 'page-size="2"', html: `lang="en" dir="${dir}"` },
      );
      await bell.click(bell.control("+2 more"));
      await expect(bell.panel).toContainText(/door code.*were lost/);
      await expectAccessible(bell, "earlier");
    });
  });
}

test("right to left, the layout is mirrored, in the app's words", async ({ load, user }) => {
  await user.receive({ title: "English title!" }, { title: "طلب جديد", body: "تم استلام طلبك." });
  const bell = await load({ html: 'lang="ar" dir="rtl"' });
  await bell.page.evaluate(() => {
    window.bell.strings = { title: "الإشعارات", bell: (unread) => `غير مقروء: ${unread}` };
  });
  await bell.open();
  await expect(bell.panel.getByRole("heading")).toHaveText("الإشعارات");
  await expect(bell.button).toHaveAccessibleName("غير مقروء: 2");
  await expect(bell.control("Mark all read")).toBeVisible();
  await expect(bell.rows.first().locator("time")).toHaveAttribute("title", /\p{Script=Arabic}/u);

  const row = bell.row("English title!");
  const parts = [
    bell.panel,
    bell.button,
    bell.control("Dismiss", row),
    row.locator("[part~=title]"),
    row.locator("[part~=icon]"),
  ];
  const lefts = await Promise.all(parts.map(async (part) => (await part.boundingBox())!.x));
  const [panel, button, dismiss, title, icon] = lefts;
  expect(button - panel).toBe(8);
  expect(dismiss).toBeLessThan(title);
  expect(title).toBeLessThan(icon);
  await expect(row.locator("[part~=title]")).toHaveCSS("direction", "ltr");
  await expectAccessible(bell, "rtl");
});

test("variables, parts, slots and icons restyle it", async ({ load, user }) => {
  await user.receive(
    { title: "Path", kind: "claim" },
    { title: "Element", kind: "order" },
    { title: "Rest", kind: "constructor" },
  );
  const bell = await load({
    html: 'lang="not a language"',
    attributes: 'class="branded"',
    children: '<b slot="icon">Inbox</b>',
  });
  await bell.page.evaluate(() => {
    const star = Object.assign(document.createElement("i"), { textContent: "*" });
    window.bell.icons = { claim: "M0 0h24", order: star, "*": "M0 0v24" };
  });
  await bell.page.getByText("Inbox").click();
  await expect(bell.panel).toHaveCSS("width", "320px");
  await expect(bell.control("Mark all read")).toHaveCSS("color", "rgb(120, 0, 160)");
  await expect(bell.titles.first()).toHaveCSS("font-style", "italic");
  await expect(bell.row("Path").locator("[part~=icon] path")).toHaveAttribute("d", "M0 0h24");
  await expect(bell.row("Element").locator("[part~=icon] i")).toHaveText("*");
  await expect(bell.row("Rest").locator("[part~=icon] path")).toHaveAttribute("d", "M0 0v24");
});
