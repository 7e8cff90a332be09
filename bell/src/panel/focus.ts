export const CONTROLS = "a, button, input, select";

/** Moves the focus among `items` with the arrow keys, Home and End. */
export function moveFocus(event: KeyboardEvent, items: HTMLElement[], from: number): void {
  const last = items.length - 1;
  const to = { ArrowDown: from + 1, ArrowUp: from - 1, Home: 0, End: last }[event.key];
  if (to === undefined || event.defaultPrevented) return;
  event.preventDefault();
  items[to]?.focus();
}

/** Each row's link or button, and the index of the row that holds `element` (else -1). */
export function locateRow(root: ParentNode, element: Element): [HTMLElement[], number] {
  const rows = [...root.querySelectorAll<HTMLElement>(".row > .main")];
  return [rows, rows.findIndex((row) => row.parentElement === element.closest(".row"))];
}

/**
 * Call it before the panel is drawn, and what it returns afterwards. If drawing removed the focused
 * control, the focus goes to the next of its sort, or else to what is new, or to what is nearest.
 */
export function rememberFocus(frame: HTMLElement): () => void {
  const root = frame.getRootNode() as ShadowRoot;
  const controls = (): HTMLElement[] => [...frame.querySelectorAll<HTMLElement>(CONTROLS)];
  const before = controls();
  const focused = before.find((control) => control === root.activeElement);
  if (!focused) return () => undefined;
  const index = before.indexOf(focused);
  const nearest = [...before.slice(index), ...before.slice(0, index).reverse()];
  const row = focused.closest(".row");
  const sort = row ? ".main" : focused.matches(".unmute") && ".unmute";

  return () => {
    const added = controls().filter((control) => !before.includes(control));
    const addedRow = added.find((control) => control.matches(".main"));
    if (focused.matches(".load-more") && addedRow) return addedRow.focus();
    if (root.activeElement) return;
    const left = nearest.filter((control) => control.isConnected);
    const candidates = [
      left.find((control) => control === focused),
      added.find((control) => row?.contains(control)),
      left.find((control) => row?.contains(control)),
      left.find((control) => sort && control.matches(sort)),
      added[0],
      left[0],
    ];
    (candidates.find(Boolean) ?? frame).focus();
  };
}
