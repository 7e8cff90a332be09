// The main entry point. Importing it defines `<notify-bell>`; on a server it does nothing.

import { NotifyBell } from "./element/element.js";

export * from "./inbox.js";
export { NotifyBell };
export type { BellEvents } from "./element/events.js";
export type { Icons } from "./panel/icons.js";
export { defaultStrings, type Strings } from "./element/strings.js";

declare global {
  interface HTMLElementTagNameMap {
    "notify-bell": NotifyBell;
  }
}

if ("customElements" in globalThis && !customElements.get("notify-bell")) {
  customElements.define("notify-bell", NotifyBell);
}
