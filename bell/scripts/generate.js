// Writes src/generated/ from candid/notify.did. Every other script runs this first, and the result
// is not committed, so the bindings cannot go stale.

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { generate } from "@icp-sdk/bindgen/core";

/** The rest of the service is for producers and operators, and would only add to the bundle. */
const USED = new Set([
  "unread_count",
  "page",
  "earlier",
  "mark_read",
  "mark_all_read",
  "dismiss",
  "clear_read",
  "preferences",
  "set_quiet_hours",
  "mute",
  "unmute",
]);

const did = await readFile("../candid/notify.did", "utf8");
const [types, service] = did.split(/^service .*$/m);
const methods = service.split("\n").filter((line) => USED.has(line.split(":")[0].trim()));

await mkdir("build", { recursive: true });
await writeFile("build/notify.did", `${types}service : {\n${methods.join("\n")}\n}\n`);
const output = {
  force: true,
  actor: { disabled: true },
  declarations: { typescript: true, flat: true },
};
await generate({ didFile: "build/notify.did", outDir: "src/generated", output });
// The tests also act as a producer.
await generate({ didFile: "../candid/notify.did", outDir: "build/generated", output });
