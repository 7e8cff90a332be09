import { BELL_GLYPH } from "../element/glyph.js";

/**
 * Icons by kind; `*` stands for the kinds that have none. A string is an SVG path, stroked on a
 * 24 by 24 grid. An element is cloned.
 */
export type Icons = Readonly<Record<string, string | Element>>;

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

export const glyphs = {
  settings:
    "M4 8h8m5 0h3M4 16h3m5 0h8M14.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5m-5 8a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  back: "m14 6-6 6 6 6",
  close: "m7 7 10 10m0-10L7 17",
  options: "M5.5 11.5h1v1h-1zm6 0h1v1h-1zm6 0h1v1h-1z",
  check: "m6 12.5 4 4 8-9",
  offline:
    "M3 9.5a14 14 0 0 1 3-2m4-1.3a14 14 0 0 1 11 3.3M6.5 13.5a9 9 0 0 1 4-2.2m5.5 1.2 1.5 1M10 17q2-1.4 4 0M4 4l16 16",
  warning: "M12 4 3 19.5h18zm0 6v4m0 2.7v.1",
};

/** The first entry that matches a kind wins. */
const BY_KIND: [RegExp, string][] = [
  [/fail|error|alert|warn/, glyphs.warning],
  [/cycle|runway/, "M13 3 5 13.5h6.5L11 21l8-10.5h-6.5z"],
  [/follow|invit|member/, "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20q1.5-5 7-5t7 5"],
  [/comment|repl[yi]|message|mention/, "M4 5h16v11h-8l-4 4v-4H4z"],
  [/publish|post|activity/, "M6 3.5h12v17H6zM9.5 8.5h5m-5 3.5h5m-5 3.5H12"],
  [/claim|order|sale|sold|purchase/, "M4 4h8l8.5 8.5-8 8L4 12zm4.5 4.5h.1"],
  [/pay|invoice|bill|refund/, "M3 6h18v12H3zm0 4h18M7 14.5h3"],
  [/export|download|backup/, "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14"],
  [/review|rating|like/, "m12 3.5 2.6 5.6 6 .8-4.4 4.2 1.1 6-5.3-2.9-5.3 2.9 1.1-6L3.4 9.9l6-.8z"],
  [/done|finish|complete|approv|success/, `${RING}m-3.5 9.5 2.5 2.5 4.5-5.5`],
];

export function iconFor(kind: string, icons: Icons): string | Element {
  // A kind is a producer's text, and may well be "constructor".
  const own = Object.hasOwn(icons, kind) ? icons[kind] : undefined;
  const builtIn = BY_KIND.find(([words]) => words.test(kind.toLowerCase()))?.[1];
  return own ?? icons["*"] ?? builtIn ?? BELL_GLYPH;
}
