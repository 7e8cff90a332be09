import type { Inbox } from "../client/inbox.js";
import type { InboxState } from "../client/model.js";
import type { Emit } from "./events.js";
import type { Icons } from "./icons.js";
import type { Strings } from "./strings.js";
import type { Dates } from "./time.js";

/** What the element hands its views. */
export interface Context {
  inbox: Inbox;
  state: InboxState;
  strings: Strings;
  icons: Icons;
  dates: Dates;
  emit: Emit;
}

/** Word of a change that leaves no mark on the view it was made from. */
export interface Notice {
  text: string;
  undo?: () => void;
}

/** What the open panel adds. */
export interface PanelContext extends Context {
  close: () => void;
  /** Shows `notice` for a while, or until `change` turns out to have failed. */
  announce: (change: Promise<boolean>, notice: Notice) => void;
}
