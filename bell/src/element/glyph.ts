/** An SVG path, stroked on a 24 by 24 grid. */
export const BELL_GLYPH =
  "M6 10a6 6 0 0 1 12 0v3.5l1.7 3a.7.7 0 0 1-.6 1H4.9a.7.7 0 0 1-.6-1l1.7-3zM10 20.5q2 1.3 4 0";
