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

export interface Row {
  readonly id: bigint;
  /** The canister's `created_at`, in nanoseconds. It grows whenever the row takes another event. */
  readonly version: bigint;
  readonly producer: string;
  readonly kind: string;
  readonly subject?: string;
  readonly title: string;
  readonly body?: string;
  /** Set only if it is safe to put in an `href`. */
  readonly link?: string;
  readonly level: "low" | "normal" | "urgent";
  /** Principals as text, newest first. */
  readonly actors: readonly string[];
  readonly data: readonly (readonly [string, string])[];
  readonly count: number;
  readonly mixed: boolean;
  readonly firstAt: Date;
  readonly createdAt: Date;
  readonly read: boolean;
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
  /** `offline`: no answer came. `refused`: the canister said no, and `error.message` says why. */
  readonly kind: "offline" | "refused" | "error";
  readonly error: Error;
}

export interface Failure extends Problem {
  readonly action: Action;
}

/** What to draw. A new object for each change, with the changes under way already applied. */
export interface InboxState {
  /** Absent while signed out. */
  readonly principal?: string;
  /** Absent until the first reply. */
  readonly unread?: number;
  readonly filter: Filter;
  /**
   * Newest first; absent until the inbox has been opened and its first page has come. While
   * nothing is unread these are the read rows, whatever the filter.
   */
  readonly rows?: readonly Row[];
  readonly hasMore: boolean;
  readonly loadingMore: boolean;
  /** Absent until `loadPreferences` has had its reply. */
  readonly preferences?: Preferences;
  /** True while a change waits for the canister. */
  readonly saving: boolean;
  /** Why the last read failed. What was read before it stays. */
  readonly problem?: Problem;
  /** The last change that was rolled back, until `clearFailure` or the next change. */
  readonly failure?: Failure;
}
