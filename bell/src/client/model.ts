import type { HttpAgentOptions } from "@icp-sdk/core/agent";
import type { Principal } from "@icp-sdk/core/principal";

export interface InboxOptions {
  canisterId: string | Principal;
  /** The network's address. Absent, agent-js chooses: the page's own on localhost, else mainnet. */
  host?: string;
  /** Rows in a page, 1 to 100. The default is 20. */
  pageSize?: number;
  /** Passed to the `HttpAgent` that the inbox makes for each identity. */
  agentOptions?: Omit<HttpAgentOptions, "identity">;
}

/** What an event says. */
export interface Content {
  readonly kind: string;
  readonly title: string;
  readonly body?: string;
  /** Set only if it is safe to put in an `href`. */
  readonly link?: string;
  readonly level: "low" | "normal" | "urgent";
  readonly data: readonly (readonly [string, string])[];
}

export interface Row extends Content {
  readonly id: bigint;
  /** The canister's `created_at`, in nanoseconds. It grows whenever the row takes another event. */
  readonly version: bigint;
  readonly producer: string;
  readonly subject?: string;
  /** The last few, as text, newest first. */
  readonly actors: readonly string[];
  /** How many different actors it has had. Exact up to 100. */
  readonly actorCount: number;
  readonly count: number;
  /** How many texts `Inbox.earlier` has for it. */
  readonly earlier: number;
  readonly mixed: boolean;
  readonly firstAt: Date;
  readonly createdAt: Date;
  readonly read: boolean;
}

/** A text that a merged row holds and does not show. */
export interface Earlier extends Content {
  /** A principal as text. */
  readonly actor?: string;
  readonly at: Date;
}

/** Matches an event when every field that is set matches. */
export interface Mute {
  readonly producer?: string;
  readonly kind?: string;
  readonly subject?: string;
  /** A principal as text. */
  readonly actor?: string;
}

/** `start` and `end` are "HH:MM"; `zone` is an IANA name. */
export interface QuietHours {
  readonly start: string;
  readonly end: string;
  readonly zone: string;
}

export interface Preferences {
  readonly quietHours?: QuietHours;
  readonly mutes: readonly Mute[];
}

export type Filter = "all" | "unread";

export type Action =
  "markRead" | "markAllRead" | "dismiss" | "clearRead" | "mute" | "unmute" | "setQuietHours";

export interface Problem {
  /**
   * - `offline`: no answer came.
   * - `expired`: the sign-in has run out.
   * - `forbidden`: the sign-in is read-only, or is not good for this canister.
   * - `limited`: the daily allowance for changes is spent (rule 8.5).
   * - `refused`: the canister said no, and `error.message` says why.
   */
  readonly kind: "offline" | "expired" | "forbidden" | "limited" | "refused" | "error";
  readonly error: Error;
}

/** A change that was rolled back. */
export interface Failure extends Problem {
  readonly action: Action;
  /** The row that it was made to, if that is loaded. */
  readonly row?: Row;
  readonly mute?: Mute;
}

/** What to draw. A new object for each change, with the changes under way already applied. */
export interface InboxState {
  /** Absent while signed out. */
  readonly principal?: string;
  /** Absent until the first reply. */
  readonly unread?: number;
  readonly filter: Filter;
  /** Whose rows `rows` are: with none left under `unread`, the read ones stand in. */
  readonly listed: Filter;
  /**
   * Newest first; absent until the inbox has been opened and its first page has come. Under
   * `unread`, a row that is marked stays until the filter changes or the inbox closes.
   */
  readonly rows?: readonly Row[];
  /** Unread rows that a full inbox has lost since all were marked read. It comes with `rows`. */
  readonly missed?: number;
  readonly hasMore: boolean;
  readonly loadingMore: boolean;
  /** Absent until `loadPreferences` has had its reply. */
  readonly preferences?: Preferences;
  /** True while a change waits for the canister. */
  readonly saving: boolean;
  /** True while one has waited for more than a few seconds. */
  readonly slow: boolean;
  /** Why the last read failed. What was read before it stays. */
  readonly problem?: Problem;
  /**
   * Oldest first. Each stays until `clearFailure`, another change to the same thing, or a read that
   * shows that it was made after all.
   */
  readonly failures: readonly Failure[];
  /** The last of `failures`. */
  readonly failure?: Failure;
}
