// What each change does to the count, the rows and the preferences. Shown on top of the canister's
// state while a change is under way, and folded into it once the canister has agreed.

import type { Mute, Preferences, QuietHours, Row } from "./model.js";

/** Bounded by `seenUpTo`, so these may be sent twice, late, or in any order. */
export type Marking =
  | { action: "markRead" | "dismiss"; seenUpTo: bigint; id: bigint; wasUnread: boolean }
  | { action: "markAllRead"; seenUpTo: bigint };

export type Change =
  | Marking
  | { action: "clearRead"; ids: readonly bigint[] }
  | { action: "mute" | "unmute"; mute: Mute }
  | { action: "setQuietHours"; quietHours?: QuietHours };

export function isMarking(change: Change): change is Marking {
  return "seenUpTo" in change;
}

export function changeUnread(unread: number, change: Change): number {
  if (change.action === "markAllRead") return 0;
  return "wasUnread" in change && change.wasUnread ? Math.max(unread - 1, 0) : unread;
}

/** Does no harm to rows that already show the change. */
export function changeRows(rows: readonly Row[], change: Change): readonly Row[] {
  if (change.action === "clearRead") return rows.filter((row) => !change.ids.includes(row.id));
  if (!isMarking(change)) return rows;
  const isMarked = (row: Row): boolean =>
    row.version <= change.seenUpTo && (change.action === "markAllRead" || row.id === change.id);
  return change.action === "dismiss"
    ? rows.filter((row) => !isMarked(row))
    : rows.map((row) => (isMarked(row) ? { ...row, read: true } : row));
}

/** Does no harm to preferences that already show the change. */
export function changePreferences(preferences: Preferences, change: Change): Preferences {
  if (change.action === "setQuietHours") return { ...preferences, quietHours: change.quietHours };
  if (!("mute" in change)) return preferences;
  const others = preferences.mutes.filter((mute) => muteKey(mute) !== muteKey(change.mute));
  return { ...preferences, mutes: change.action === "mute" ? [...others, change.mute] : others };
}

export function muteKey({ producer, kind, subject, actor }: Mute): string {
  return JSON.stringify([producer, kind, subject, actor]);
}
