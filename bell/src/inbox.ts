// The headless entry point, `notify-bell/inbox`.

export { Inbox } from "./client/inbox.js";
export type * from "./client/model.js";
