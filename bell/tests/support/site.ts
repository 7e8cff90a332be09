import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buildSync } from "esbuild";
import type { Replica } from "./user.js";

export interface Markup {
  /** Attributes of `<html>`, and of the bell; then the bell's children. */
  html?: string;
  attributes?: string;
  children?: string;
}

export interface Site {
  url: string;
  markup: Markup;
  close(): void;
}

let script: string | undefined;

/** Serves the test app at every path under /app/, with a strict Content-Security-Policy. */
export async function serveApp(replica: Replica): Promise<Site> {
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
  ].join("; ");

  const server = createServer(({ url }, response) => {
    const send = (type: string, body?: string | Buffer) =>
      response
        .writeHead(200, { "Content-Type": type, "Content-Security-Policy": policy })
        .end(body);
    if (url === "/app/app.js") send("text/javascript", script);
    else if (url === "/app/app.css") send("text/css", readFileSync("tests/support/app.css"));
    else send("text/html", page(replica, site.markup));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site: Site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/app/`,
    markup: {},
    close: () => server.close().closeAllConnections(),
  };
  return site;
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
