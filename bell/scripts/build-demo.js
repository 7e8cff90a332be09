// Writes the demo page to build/demo/, on the bundle in dist/, as an app would use it.

import { build } from "esbuild";

await build({
  entryPoints: ["demo/index.html", "demo/demo.ts", "demo/demo.css"],
  outdir: "build/demo",
  bundle: true,
  format: "esm",
  minify: true,
  loader: { ".html": "copy" },
  alias: { "notify-bell": "./dist/notify-bell.js" },
});
