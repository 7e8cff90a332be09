import type { Action, Row } from "../client/model.js";

type Name = (value: string, row?: Row) => string;

const FAILED: Record<Action, (what: string) => string> = {
  markRead: (what) => `Couldn’t mark ${what} as read.`,
  markAllRead: () => "Couldn’t mark all as read.",
  dismiss: (what) => `Couldn’t dismiss ${what}.`,
  clearRead: () => "Couldn’t clear read notifications.",
  mute: (what) => `Couldn’t mute ${what}.`,
  unmute: (what) => `Couldn’t unmute ${what}.`,
  setQuietHours: () => "Couldn’t save quiet hours.",
};

/** The isolate keeps a text's own direction from reordering the sentence around it. */
const quote = (text: string): string => `“\u2068${text}\u2069”`;

/** Every word that the bell shows or speaks. Dates and times come from `Intl`. */
export const defaultStrings = {
  title: "Notifications",
  bell: (unread: number): string => (unread ? `Notifications, ${unread} unread` : "Notifications"),
  badge: (unread: number): string => (unread > 9 ? "9+" : `${unread}`),
  markAllRead: "Mark all read",
  filter: "Show",
  all: "All",
  unread: "Unread",
  loadMore: "Load more",
  loading: "Loading…",
  caughtUp: "You’re all caught up",
  nothingUnread: "Nothing unread. Here is what you’ve read.",
  missed: (count: number): string =>
    `${count} unread ${count === 1 ? "notification was" : "notifications were"} lost because your inbox was full.`,
  offline: "You’re offline",
  offlineHint: "Notifications will load when you’re back.",
  error: "Couldn’t reach your notifications",
  errorHint: "We’ll keep trying.",
  expired: "Your sign-in has expired",
  expiredHint: "Sign in again to see your notifications.",
  forbidden: "Your sign-in doesn’t allow this",
  forbiddenHint: "Sign in again, with full access.",
  limited: "Today’s limit on changes has been reached",
  noPanel: "Couldn’t load. Try reloading the page.",
  retry: "Try again",
  stillSaving: "Still saving…",
  /** `what` comes from `row`, or from `kind`, `subject` and `actor`. */
  failed: (action: Action, what = "that"): string => FAILED[action](what),
  close: "Close",

  justNow: "Just now",
  urgent: "Urgent",
  tally: (count: number): string => `×${count}`,
  more: (others: number): string => `+${others} more`,
  earlier: "Earlier",
  noEarlier: "Couldn’t load these",
  first: (when: string): string => `First ${when}`,
  dismiss: "Dismiss",
  dismissed: (what: string): string => `Dismissed ${what}`,
  options: "More options",
  markRead: "Mark as read",
  expand: "Show full text",
  collapse: "Show less",

  /** How a message names a row. */
  row: (row: Row): string => quote(row.title),
  /**
   * How a mute names what it matches. Replace these to show the app's own names. `row` is the one
   * that the mute came from, if this device knows it.
   */
  kind: ((kind) => `${quote(kind.replace(/[_.-]+/g, " "))} notifications`) as Name,
  subject: ((_, row) => `updates about ${row ? quote(row.title) : "one item"}`) as Name,
  actor: ((_, row) => (row ? `the person behind ${quote(row.title)}` : "one person")) as Name,
  everything: "everything",
  producer: (name: string): string => `from ${name}`,
  mute: (what: string): string => `Mute ${what}`,
  muted: (what: string): string => `Muted ${what}`,
  unmuted: (what: string): string => `Unmuted ${what}`,
  alreadyMuted: "Already muted",
  urgentNotMuted: "Urgent notifications can’t be muted",
  undo: "Undo",

  settings: "Notification settings",
  back: "Back",
  quietHours: "Quiet hours",
  quietHoursHint: "All but urgent notifications wait until later.",
  from: "From",
  until: "Until",
  zone: "Time zone",
  sameTimes: "Choose two different times.",
  save: "Save",
  saved: "Quiet hours saved",
  turnedOn: "Quiet hours turned on",
  turnedOff: "Quiet hours turned off",
  unsaved: "Quiet hours have unsaved edits",
  discard: "Discard",
  mutes: "Muted",
  mutesHint: "Urgent notifications always get through.",
  noMutes: "Nothing is muted. Use a notification’s menu to mute.",
  unmute: "Unmute",
  history: "Read notifications",
  historyHint: "Remove everything that you’ve read.",
  clearRead: "Clear read",
  cleared: "Read notifications cleared",
};

export type Strings = typeof defaultStrings;
