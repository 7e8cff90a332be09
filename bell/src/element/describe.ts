import type { Mute } from "../client/model.js";
import type { Strings } from "./strings.js";

/** What a mute matches, in words, leaving out its producer. */
export function describeMute({ kind, subject, actor }: Mute, strings: Strings): string {
  const parts = [
    kind && strings.kind(kind),
    subject && strings.subject(subject),
    actor && strings.actor(actor),
  ];
  return parts.filter(Boolean).join(", ");
}

export function capitalise(text: string, locale?: string): string {
  return text.replace(/^./u, (first) => first.toLocaleUpperCase(locale));
}
