// Writes the package's two bundles to dist/, and fails if the bell outgrows its budget.

import { mkdir, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { minify } from "terser";

const BUDGET_BYTES = 20_000;

/** Makes a stylesheet's import a string, with its own imports inlined and minified. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const css = await build({ entryPoints: [path], bundle: true, minify: true, write: false });
      return { contents: css.outputFiles[0].text, loader: "text" };
    });
  },
};

await mkdir("dist", { recursive: true });
for (const name of ["notify-bell", "inbox"]) {
  const bundle = await build({
    entryPoints: [`src/${name}.ts`],
    outdir: "dist",
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    sourcemap: "inline",
    external: ["@icp-sdk/core"],
    plugins: [cssAsText],
    write: false,
  });
  // Terser's output gzips about 2% smaller than esbuild's.
  const { code, map } = await minify(bundle.outputFiles[0].text, {
    module: true,
    compress: { passes: 2 },
    sourceMap: { content: "inline", includeSources: true, url: `${name}.js.map` },
  });
  const bytes = gzipSync(code).length;
  if (bytes > BUDGET_BYTES) {
    throw new Error(`dist/${name}.js is ${bytes} bytes gzipped; the budget is ${BUDGET_BYTES}`);
  }
  await writeFile(`dist/${name}.js`, code);
  await writeFile(`dist/${name}.js.map`, map);
}
