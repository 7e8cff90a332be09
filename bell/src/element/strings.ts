import type { Action } from "../client/model.js";

const FAILED: Record<Action, string> = {
  markRead: "Couldn’t mark that as read.",
  markAllRead: "Couldn’t mark all as read.",
  dismiss: "Couldn’t dismiss that.",
  clearRead: "Couldn’t clear read notifications.",
  mute: "Couldn’t mute that.",
  unmute: "Couldn’t unmute that.",
  setQuietHours: "Couldn’t save quiet hours.",
};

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
  offline: "You’re offline",
  offlineHint: "Notifications will load when you’re back.",
  error: "Couldn’t reach your notifications",
  errorHint: "We’ll keep trying.",
  retry: "Try again",
  failed: (action: Action): string => FAILED[action],
  close: "Close",

  justNow: "Just now",
  urgent: "Urgent",
  tally: (count: number): string => `×${count}`,
  more: (others: number): string => `+${others} more`,
  first: (when: string): string => `First ${when}`,
  dismiss: "Dismiss",
  options: "More options",
  markRead: "Mark as read",
  expand: "Show full text",

  /** How a mute names what it matches. Replace these to show the app's own names. */
  kind: (kind: string): string => `“${kind.replace(/[_.-]+/g, " ")}” notifications`,
  subject: (subject: string): string => `updates about ${subject}`,
  actor: (principal: string): string => `activity by ${principal.slice(0, 11)}…`,
  producer: (name: string): string => `from ${name}`,
  mute: (what: string): string => `Mute ${what}`,
  muted: (what: string): string => `Muted ${what}`,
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
