import type { Failure, Mute, Row } from "../client/model.js";
import type { Strings } from "../element/strings.js";
import type { Context } from "./context.js";

/** What a mute matches, in words, leaving out its producer. `row` is the one that it came from. */
export function describeMute({ kind, subject, actor }: Mute, strings: Strings, row?: Row): string {
  const parts = [
    kind && strings.kind(kind, row),
    subject && strings.subject(subject, row),
    actor && strings.actor(actor, row),
  ];
  return parts.filter(Boolean).join(", ") || strings.everything;
}

/** What could not be done, and to what. */
export function describeFailure({ action, row, mute }: Failure, context: Context): string {
  const { strings, memory, state } = context;
  const muted = mute && describeMute(mute, strings, memory.originOf(mute, state.rows));
  return strings.failed(action, row ? strings.row(row) : muted);
}

export function capitalise(text: string, locale?: string): string {
  return text.replace(/^./u, (first) => first.toLocaleUpperCase(locale));
}
