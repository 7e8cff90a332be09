import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

export function gzippedBytes(bundle: string): number {
  return gzipSync(readFileSync(`dist/${bundle}`)).length;
}
