import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";
import { Bell } from "./support/bell.js";
import { serve } from "./support/serve.js";
import { BUNDLES } from "./support/size.js";
import { expect, test } from "./support/test.js";

const CORE = ["agent", "candid", "identity", "principal"];

test("the package's files work as they are, under an import map", async ({
  gateway,
  page,
  user,
}) => {
  const { outputFiles } = buildSync({
    entryPoints: Object.fromEntries(CORE.map((name) => [name, `@icp-sdk/core/${name}`])),
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: "build/core",
    write: false,
  });
  const scripts = new Map([
    ...outputFiles.map(({ path, text }) => [`/core/${basename(path)}`, text] as const),
    ...BUNDLES.map((name) => [`/bell/${name}`, readFileSync(`dist/${name}`, "utf8")] as const),
  ]);
  const imports = {
    "notify-bell": "/bell/notify-bell.js",
    ...Object.fromEntries(CORE.map((name) => [`@icp-sdk/core/${name}`, `/core/${name}.js`])),
  };
  const html = `<!doctype html>
    <script type="importmap">${JSON.stringify({ imports })}</script>
    <notify-bell host="${gateway.host}" canister-id="${gateway.canisterId}"></notify-bell>
    <script type="module">
      import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";
      import "notify-bell";
      const identity = Ed25519KeyIdentity.generate(Uint8Array.of(${user.key}));
      document.querySelector("notify-bell").identity = identity;
    </script>`;
  const server = await serve(({ url }, response) => {
    const script = scripts.get(url!);
    response
      .setHeader("Content-Type", script ? "text/javascript" : "text/html")
      .end(script ?? html);
  });

  await user.receive({ title: "Row" });
  await page.goto(server.origin);
  const bell = new Bell(page);
  await bell.open();
  await expect(bell.titles).toHaveText(["Row"]);
  server.close();
});
