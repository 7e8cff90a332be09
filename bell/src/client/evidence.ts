// Whether a read shows that a change was made. One whose answer was lost can be refused at its next
// try, as by a canister that has stopped meanwhile, although the first got through.

import type { Change } from "./changes.js";
import type { Page } from "./listing.js";
import type { Filter, Preferences } from "./model.js";
import { covers, muteKey } from "./mutes.js";

export function listShows(change: Change, filter: Filter, list: Page): boolean {
  const { rows, next, unread, missed } = list;
  if (change.action === "markAllRead") return unread + missed === 0;
  if (change.action === "clearRead") {
    return filter === "all" && next === undefined && !rows.some((row) => row.read);
  }
  if (!("id" in change)) return false;
  const row = rows.find(({ id }) => id === change.id);
  if (row) return change.action === "markRead" && row.read;
  const wouldBeListed = next === undefined || rows.some(({ version }) => version < change.seenUpTo);
  return wouldBeListed && (filter === "all" || change.action === "markRead");
}

export function preferencesShow(change: Change, { quietHours, mutes }: Preferences): boolean {
  if (change.action === "mute") return mutes.map(muteKey).includes(muteKey(change.mute));
  if (change.action === "unmute") return !mutes.some((mute) => covers(change.mute, mute));
  if (change.action !== "setQuietHours") return false;
  const fields = ["start", "end", "zone"] as const;
  return fields.every((field) => change.quietHours?.[field] === quietHours?.[field]);
}
