import { readFileSync } from "node:fs";
import type { BrowserContext } from "@playwright/test";
import { buildSync } from "esbuild";
import type { Replica } from "./user.js";

export interface Markup {
  /** Attributes of `<html>`, and of the bell; then the bell's children. */
  html?: string;
  attributes?: string;
  children?: string;
}

let script: string | undefined;

/** Serves the test app at every path under /app/, with a strict Content-Security-Policy. */
export async function serveApp(context: BrowserContext, replica: Replica, markup: Markup) {
  script ??= buildSync({
    entryPoints: ["tests/support/app.ts"],
    alias: { "notify-bell": "./dist/notify-bell.js" },
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
  }).outputFiles[0].text;
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    `connect-src ${replica.host}`,
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  const headers = { "Content-Security-Policy": policy.join("; ") };

  await context.route(`${process.env.DEMO_URL}/app/**`, (route) => {
    const url = route.request().url();
    if (url.endsWith(".js")) return route.fulfill({ contentType: "text/javascript", body: script });
    if (url.endsWith(".css")) {
      return route.fulfill({
        contentType: "text/css",
        body: readFileSync("tests/support/app.css"),
      });
    }
    return route.fulfill({ contentType: "text/html", headers, body: page(replica, markup) });
  });
}

function page(replica: Replica, { html = 'lang="en"', attributes = "", children = "" }: Markup) {
  return `<!doctype html>
    <html ${html}>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>App</title>
      <link rel="stylesheet" href="/app/app.css">
      <script type="module" src="/app/app.js"></script>
      <header>
        <notify-bell ${attributes} host="${replica.host}" canister-id="${replica.canisterId}"
          >${children}</notify-bell>
        <button>Account</button>
      </header>
      <main><h1>App</h1></main>
    </html>`;
}
