// What each change does to the rows and the preferences. Shown on top of the canister's
// state while a change is under way, and folded into it once the canister has agreed.

import type { Mute, Preferences, QuietHours, Row } from "./model.js";
import { covers, muteKey } from "./mutes.js";

/** Bounded by `seenUpTo`, so these may be sent twice, late, or in any order. */
type Marking =
  | { action: "markRead" | "dismiss"; seenUpTo: bigint; id: bigint; wasUnread: boolean }
  | { action: "markAllRead"; seenUpTo: bigint };

export type Change =
  | Marking
  /** `ids` are the read rows that were loaded, and `at` is when, by the device's clock. */
  | { action: "clearRead"; ids: readonly bigint[]; at: number }
  | { action: "mute" | "unmute"; mute: Mute }
  | { action: "setQuietHours"; quietHours?: QuietHours };

export function isMarking(change: Change): change is Marking {
  return "seenUpTo" in change;
}

/** Whether the change marks or dismisses the row. */
export function marks(change: Change, row: Row): boolean {
  if (!isMarking(change) || row.version > change.seenUpTo) return false;
  return change.action === "markAllRead" || row.id === change.id;
}

/** What a change is made to: a row, a mute, or else what its action names. */
export function targetOf(change: Change): string {
  return "id" in change ? `${change.id}` : "mute" in change ? muteKey(change.mute) : change.action;
}

/** Whether both set the same preference, so that only the later one matters. */
export function replaces(later: Change, earlier: Change): boolean {
  const isPreference = "mute" in later || later.action === "setQuietHours";
  return isPreference && targetOf(later) === targetOf(earlier);
}

/** Whether the two could end differently if they reached the canister the other way round. */
export function mustKeepOrder(earlier: Change, later: Change): boolean {
  const clears = (clearing: Change, { action }: Change): boolean =>
    clearing.action === "clearRead" && (action === "markRead" || action === "markAllRead");
  // An unmute can stand for every mute that has its fields.
  if (earlier.action === "unmute" && "mute" in later) return covers(earlier.mute, later.mute);
  return clears(earlier, later) || clears(later, earlier) || replaces(later, earlier);
}

/** Does no harm to rows that already show the change. */
export function changeRows(rows: readonly Row[], change: Change): readonly Row[] {
  if (change.action === "clearRead") return rows.filter((row) => !change.ids.includes(row.id));
  if (change.action === "dismiss") return rows.filter((row) => !marks(change, row));
  return rows.map((row) => (marks(change, row) ? { ...row, read: true } : row));
}

/** Does no harm to preferences that already show the change. */
export function changePreferences(preferences: Preferences, change: Change): Preferences {
  if (change.action === "setQuietHours") return { ...preferences, quietHours: change.quietHours };
  if (!("mute" in change)) return preferences;
  const others = preferences.mutes.filter((mute) => muteKey(mute) !== muteKey(change.mute));
  return { ...preferences, mutes: change.action === "mute" ? [...others, change.mute] : others };
}
