import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { buildSync, type OutputFile } from "esbuild";
import { serve } from "./serve.js";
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

let scripts: OutputFile[] | undefined;

/** Serves the test app at every path under /app/, with a strict Content-Security-Policy. */
export async function serveApp(replica: Replica): Promise<Site> {
  scripts ??= buildSync({
    entryPoints: ["tests/support/app.ts"],
    alias: { "notify-bell": "./dist/notify-bell.js" },
    bundle: true,
    splitting: true,
    outdir: "build/app",
    format: "esm",
    minify: true,
    write: false,
  }).outputFiles;
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    // Firefox asks for a favicon.
    "img-src 'self'",
    `connect-src ${replica.host}`,
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");

  const server = await serve(({ url }, response) => {
    const send = (type: string, body?: string | Buffer) =>
      response
        .writeHead(200, { "Content-Type": type, "Content-Security-Policy": policy })
        .end(body);
    const script = scripts!.find(({ path }) => url === `/app/${basename(path)}`);
    if (script) send("text/javascript", script.text);
    else if (url === "/app/app.css") send("text/css", readFileSync("tests/support/app.css"));
    else send("text/html", page(replica, site.markup));
  });
  const site: Site = { url: `${server.origin}/app/`, markup: {}, close: server.close };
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
