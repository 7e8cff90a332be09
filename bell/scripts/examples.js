// Does as docs/bell.md says, in an empty app: packs the bell, runs the page's install command, and
// type-checks and bundles each of its examples.

import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";

/** What the examples leave to the app. */
const APP = {
  "package.json": '{ "private": true, "type": "module" }',
  "your-app.ts": `
    import type { Identity } from "@icp-sdk/core/agent";
    export const identity = null as Identity | null;
    export const names = new Map<string, string>();
    export const draw: (...state: unknown[]) => void = console.log;`,
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      target: "ES2022",
      module: "Preserve",
      moduleDetection: "force",
      jsx: "react-jsx",
      strict: true,
      checkJs: true,
      skipLibCheck: true,
      noEmit: true,
    },
  }),
};
const REACT = ["react@19", "@types/react@19"];

const manual = await readFile("../docs/bell.md", "utf8");
const blocks = [...manual.matchAll(/^```(html|js|ts|tsx)\n(.*?)^```$/gms)];
const examples = blocks.map(({ 1: language, 2: code, index }) => {
  const name = `line-${manual.slice(0, index).split("\n").length}`;
  return language === "html"
    ? [`${name}.js`, code.match(/<script type="module">(.*)<\/script>/s)[1]]
    : [`${name}.${language}`, code];
});
const [, install] = manual.match(/^cd YOUR_APP && npm install (.*)$/m);

const app = await mkdtemp(join(tmpdir(), "notify-bell-"));
const run = (program, args, cwd = app) =>
  execFileSync(program, args, { cwd, stdio: ["ignore", "inherit", "inherit"] });
try {
  for (const [name, text] of [...Object.entries(APP), ...examples]) {
    await writeFile(join(app, name), text);
  }
  run("npm", ["pack", "--silent", "--pack-destination", app], ".");
  const packages = [...install.replace("PATH_TO/bell", ".").split(" "), ...REACT];
  run("npm", ["install", "--loglevel=error", "--ignore-scripts", "--no-audit", ...packages]);
  run(resolve("node_modules/.bin/tsc"), []);
  await build({
    absWorkingDir: app,
    entryPoints: examples.map(([name]) => name),
    outdir: "out",
    bundle: true,
    splitting: true,
    format: "esm",
  });
} finally {
  await rm(app, { recursive: true });
}
