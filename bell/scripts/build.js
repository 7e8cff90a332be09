// Writes the package's bundles to dist/.

import { mkdir, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { minify } from "terser";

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

/** Leaves the panel out of the element's bundle, to be fetched from beside it. */
const panelApart = {
  name: "panel-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /\/panel\/index\.js$/ }, () => ({
      path: "./notify-panel.js",
      external: true,
    }));
  },
};

async function bundle(name, entryPoint, options) {
  const { outputFiles } = await build({
    entryPoints: [entryPoint],
    outdir: "dist",
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    sourcemap: "inline",
    external: ["@icp-sdk/core"],
    write: false,
    ...options,
  });
  // Terser's output gzips about 2% smaller than esbuild's.
  const { code, map } = await minify(outputFiles[0].text, {
    module: true,
    compress: { passes: 2 },
    sourceMap: { content: "inline", includeSources: true, url: `${name}.js.map` },
  });
  await writeFile(`dist/${name}.js`, code);
  await writeFile(`dist/${name}.js.map`, map);
}

await mkdir("dist", { recursive: true });
await bundle("inbox", "src/inbox.ts");
await bundle("notify-bell", "src/notify-bell.ts", { plugins: [cssAsText, panelApart] });
await bundle("notify-panel", "src/panel/index.tsx", {
  plugins: [cssAsText],
  // Calls to `h` are smaller than the automatic JSX runtime's.
  tsconfigRaw: { compilerOptions: { jsxFactory: "h", jsxFragmentFactory: "Fragment" } },
  inject: ["preact"],
});
