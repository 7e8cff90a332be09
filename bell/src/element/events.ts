import type { Failure, Problem, Row } from "../client/model.js";

/** The `detail` of each event that the element fires. They bubble. */
export interface BellEvents {
  /** A plain click on a row with a link. Cancel it to navigate in the app's own way. */
  "notify-navigate": { href: string; row: Row };
  /** The count has changed. It is 0 after signing out. */
  "notify-unread": { unread: number };
  "notify-toggle": { open: boolean };
  /** A read failed, or a change (then `action` is set) was rolled back. */
  "notify-error": Problem | Failure;
}

/** Returns false if a listener cancelled the event. */
export type Emit = <Name extends keyof BellEvents>(name: Name, detail: BellEvents[Name]) => boolean;

type CustomEvents = { [Name in keyof BellEvents]: CustomEvent<BellEvents[Name]> };

declare global {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- merges into the DOM's map
  interface GlobalEventHandlersEventMap extends CustomEvents {}
}
