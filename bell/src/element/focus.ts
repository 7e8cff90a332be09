const ROW = ".row";

/** Moves the focus among `items` with the arrow keys, Home and End. */
export function moveFocus(event: KeyboardEvent, items: HTMLElement[], from: number): void {
  const last = items.length - 1;
  const to = { ArrowDown: from + 1, ArrowUp: from - 1, Home: 0, End: last }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  items[to]?.focus();
}

/** Each row's link or button, and the index of the row that holds `element` (else -1). */
export function locateRow(root: ParentNode, element: Element): [HTMLElement[], number] {
  const rows = [...root.querySelectorAll<HTMLElement>(`${ROW} > .main`)];
  return [rows, rows.findIndex((row) => row.parentElement === element.closest(ROW))];
}

/**
 * Call it before the panel is drawn, and what it returns afterwards. If drawing moved or removed
 * the focused control, the focus goes to it again, or to the row that took its place.
 */
export function rememberFocus(panel: HTMLElement | null): () => void {
  const root = panel?.getRootNode() as ShadowRoot | undefined;
  const focused = root?.activeElement;
  if (!(focused instanceof HTMLElement) || !panel?.contains(focused)) return () => undefined;
  const [before, index] = locateRow(panel, focused);
  const wasAtFoot = focused.matches(".load-more");

  return () => {
    const [rows] = locateRow(panel, focused);
    if (wasAtFoot && rows.length > before.length) return rows[before.length]?.focus();
    if (root?.activeElement) return;
    const successor = rows[Math.min(index, rows.length - 1)] ?? panel;
    (focused.isConnected ? focused : successor).focus();
  };
}
