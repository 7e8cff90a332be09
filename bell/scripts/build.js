// Writes the package's two bundles to dist/.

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

async function bundle(name, options) {
  const { outputFiles } = await build({
    entryPoints: [`src/${name}.ts`],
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
await bundle("inbox");
await bundle("notify-bell", {
  plugins: [cssAsText],
  // Calls to `h` are smaller than the automatic JSX runtime's.
  tsconfigRaw: { compilerOptions: { jsxFactory: "h", jsxFragmentFactory: "Fragment" } },
  inject: ["preact"],
});
