import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** What must load before the badge shows, and all that ever does. */
export const FIRST_BUNDLE = "notify-bell.js";
export const BUNDLES = [FIRST_BUNDLE, "notify-panel.js"];

export function gzippedBytes(bundle: string): number {
  return gzipSync(readFileSync(`dist/${bundle}`)).length;
}
