import type { InboxState, QuietHours } from "../client/model.js";
import type { Scene } from "../element/view.js";
import type { Memory } from "./memory.js";
import type { Notice } from "./notices.js";
import type { SlipGuard } from "./slips.js";
import type { Dates } from "./time.js";

/** What the element hands the panel. */
export interface Mount extends Scene {
  frame: HTMLElement;
  button: HTMLElement;
  isOpen: boolean;
}

/** What lasts from one opening to the next. */
export interface Context extends Mount {
  state: InboxState;
  dates: Dates;
  memory: Memory;
  /** Quiet hours that have been edited and not saved. */
  draft?: QuietHours;
  setDraft: (change: (draft?: QuietHours) => QuietHours | undefined) => void;
  /** Where the reader was in the list, and how many rows were unread then. */
  place: { top: number; unread: number };
}

/** What the open panel adds. */
export interface PanelContext extends Context {
  guard: SlipGuard;
  close: () => void;
  /** Shows `notice` and makes the change. The notice goes if the change fails. */
  announce: (notice: Notice, change?: () => Promise<boolean>) => void;
}
