import type { Mute } from "./model.js";

const FIELDS = ["producer", "kind", "subject", "actor"] as const;

export function muteKey(mute: Mute): string {
  return JSON.stringify(FIELDS.map((field) => mute[field]));
}

/** Whether `wide` silences all that `narrow` does. */
export function covers(wide: Mute, narrow: Mute): boolean {
  return FIELDS.every((field) => wide[field] === undefined || wide[field] === narrow[field]);
}

/** The mute that equals `wanted`, or else those that have its fields and more. */
export function findMutes(mutes: readonly Mute[], wanted: Mute): Mute[] {
  // No fields name no mute, rather than all of them.
  if (covers(wanted, {})) return [];
  const found = mutes.filter((mute) => covers(wanted, mute));
  const exact = found.find((mute) => covers(mute, wanted));
  return exact ? [exact] : found;
}
