import type { InboxState } from "../client/model.js";
import { BELL_GLYPH } from "./glyph.js";
import type { Strings } from "./strings.js";

const SVG = "http://www.w3.org/2000/svg";

/** The bell and its badge. Plain DOM, so that they need not wait for the panel's code. */
export class BellButton {
  readonly element = create(
    "button",
    { class: "bell", part: "button", "aria-haspopup": "dialog", popovertarget: "panel" },
    create("slot", { name: "icon" }, createGlyph()),
  );
  readonly #count = create("bdi", {});
  readonly #badge = create(
    "span",
    { class: "badge", part: "badge", "aria-hidden": "true" },
    this.#count,
  );

  draw({ unread = 0, slow }: InboxState, strings: Strings, isOpen: boolean): void {
    const { element } = this;
    element.setAttribute("aria-label", strings.bell(unread));
    element.setAttribute("aria-expanded", String(isOpen));
    // The panel may have closed on a change that is still under way.
    element.classList.toggle("saving", slow);
    element.title = slow ? strings.stillSaving : "";
    this.#count.textContent = strings.badge(unread);
    if (unread === 0) this.#badge.remove();
    else if (!this.#badge.parentNode) element.append(this.#badge);
  }
}

export function create(tag: string, attributes: Record<string, string>, ...children: Node[]) {
  return fill(document.createElement(tag), attributes, ...children);
}

function createGlyph(): Element {
  const path = fill(document.createElementNS(SVG, "path"), { d: BELL_GLYPH });
  const attributes = { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return fill(document.createElementNS(SVG, "svg"), attributes, path);
}

function fill<E extends Element>(to: E, attributes: Record<string, string>, ...children: Node[]) {
  for (const [name, value] of Object.entries(attributes)) to.setAttribute(name, value);
  to.append(...children);
  return to;
}
