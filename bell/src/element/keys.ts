/**
 * Keeps the keys that the bell acts on from the page's shortcuts. The page cannot sort them itself:
 * all that it sees is a key on `<notify-bell>`, even when someone is typing in a field.
 */
export function keepKeys(root: ShadowRoot, isOpen: () => boolean): void {
  const kept = new Set<string>();
  const isOurs = (event: KeyboardEvent): boolean => {
    const { key, target } = event;
    if (event.defaultPrevented || (key === "Escape" && isOpen())) return true;
    if (key === "Tab" || event.ctrlKey || event.metaKey) return false;
    return key === "Enter" || key === " " || (target as Element).matches("input, select");
  };
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => {
      if (!(event instanceof KeyboardEvent)) return;
      if (type === "keydown") kept[isOurs(event) ? "add" : "delete"](event.code);
      if (kept.has(event.code)) event.stopPropagation();
    });
  }
}
