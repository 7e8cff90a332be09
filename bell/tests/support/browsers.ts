import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const findChromium = () =>
  find("CHROMIUM_BIN", ["chromium", "chromium-browser", "google-chrome"]);

export const findFirefox = () => find("FIREFOX_BIN", ["firefox-esr", "firefox"]);

function find(variable: string, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`No ${names[0]} on PATH. Install it, or name it in ${variable}.`);
  return path;
}
