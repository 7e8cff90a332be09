import type { Identity } from "@icp-sdk/core/agent";
import { Principal } from "@icp-sdk/core/principal";
import type { Change } from "./changes.js";
import { MAX_PAGE_SIZE } from "./listing.js";
import type {
  Earlier,
  Failure,
  Filter,
  InboxOptions,
  InboxState,
  Mute,
  QuietHours,
  Row,
} from "./model.js";
import { Session } from "./session.js";

const SIGNED_OUT: InboxState = {
  filter: "all",
  listed: "all",
  hasMore: false,
  loadingMore: false,
  saving: false,
  slow: false,
  failures: [],
};

/**
 * The signed-in user's inbox, kept current, with no user interface.
 *
 * A change shows in `state` at once. Its promise never rejects: it resolves to true when the
 * canister has taken the change, and to false when it was rolled back (see `state.failures`).
 */
export class Inbox {
  readonly #options: InboxOptions & { pageSize: number };
  /** An event target, so that a listener that throws cannot break the inbox. */
  readonly #changes = new EventTarget();
  #identity?: Identity | null;
  #session?: Session;
  #state = SIGNED_OUT;

  constructor({ pageSize = 20, ...options }: InboxOptions) {
    if (!Number.isInteger(pageSize) || pageSize < 1 || pageSize > MAX_PAGE_SIZE) {
      throw new RangeError(`The page size must be a whole number from 1 to ${MAX_PAGE_SIZE}`);
    }
    if (options.host !== undefined && !/^https?:\/\//.test(options.host)) {
      throw new TypeError(`The host "${options.host}" must start with https:// or http://`);
    }
    this.#options = { ...options, pageSize, canisterId: parseCanisterId(options.canisterId) };
  }

  get state(): InboxState {
    return this.#state;
  }

  /** Calls `listener` now and at each change. Returns the function that unsubscribes. */
  readonly subscribe = (listener: (state: InboxState) => void): (() => void) => {
    const tell = (): void => listener(this.#state);
    this.#changes.addEventListener("change", tell);
    tell();
    return () => this.#changes.removeEventListener("change", tell);
  };

  /**
   * Another user's identity forgets the last user at once; a renewed one carries on. `null` or the
   * anonymous identity signs out and stops polling.
   */
  setIdentity(identity: Identity | null | undefined): void {
    if (identity === this.#identity) return;
    this.#identity = identity;
    if (identity?.getPrincipal().toText() !== this.#session?.principal) {
      this.#session?.end();
      this.#session = undefined;
      this.#publish();
    }
    if (!identity || identity.getPrincipal().isAnonymous()) return;
    this.#session?.renew(identity);
    this.#session ??= new Session(this.#options, identity, this.#publish);
    void this.#session.poll();
  }

  /** The time by the network's clock, which stamps the rows. Count their ages from it. */
  now(): Date {
    return new Date(this.#session?.transport.clock.now() ?? Date.now());
  }

  /** Reads now. Call it when the app knows that something was just sent. */
  async refresh(): Promise<void> {
    await this.#session?.poll();
  }

  /** Reads the rows, and keeps them current until `close`. */
  async open(): Promise<void> {
    if (this.#session) this.#session.watched.rows = true;
    await this.#session?.refresh();
  }

  /** Reads the preferences, and keeps them current until `close`. */
  async loadPreferences(): Promise<void> {
    if (this.#session) this.#session.watched.preferences = true;
    await this.#session?.refresh();
  }

  /** Goes back to reading the count alone. */
  close(): void {
    if (!this.#session) return;
    Object.assign(this.#session.watched, { rows: false, preferences: false });
    this.#session.store.kept = [];
    this.#publish();
  }

  async setFilter(filter: Filter): Promise<void> {
    if (filter === this.#state.filter) return;
    this.#session?.store.setFilter(filter);
    await this.#session?.refresh();
  }

  async loadMore(): Promise<void> {
    if (!this.#session || !this.#state.hasMore || this.#state.loadingMore) return;
    this.#session.store.loadingMore = true;
    await this.#session.refresh();
  }

  /** The texts that a merged row does not show, newest first. Absent if they could not be read. */
  async earlier(row: Row): Promise<Earlier[] | undefined> {
    return this.#session?.earlier(row);
  }

  /** Pass the row as it was drawn: if it has taken another event since, it stays unread. */
  markRead(row: Row): Promise<boolean> {
    return row.read ? Promise.resolve(true) : this.#change(marking("markRead", row));
  }

  /**
   * Pass the row as it was drawn: if it has taken another event since, it stays. The canister
   * cannot bring a row back, so for an Undo pass `confirmed`: the row goes at once, but is deleted
   * only when that resolves to true or the page has unloaded. With false it returns.
   */
  dismiss(row: Row, confirmed?: Promise<boolean>): Promise<boolean> {
    return this.#change(marking("dismiss", row), confirmed);
  }

  /** Marks `newestShown` and all older rows, loaded or not, and clears `state.missed`. */
  markAllRead(newestShown = this.#state.rows?.[0]): Promise<boolean> {
    if (!newestShown && !this.#state.missed) return Promise.resolve(false);
    return this.#change({ action: "markAllRead", seenUpTo: newestShown?.version ?? 0n });
  }

  clearRead(): Promise<boolean> {
    return this.#session?.clearRead() ?? Promise.resolve(false);
  }

  mute(mute: Mute): Promise<boolean> {
    return this.#change({ action: "mute", mute });
  }

  /** Removes that mute, or else all that have its fields. False if there is none. */
  unmute(mute: Mute): Promise<boolean> {
    return this.#session?.unmute(mute) ?? Promise.resolve(false);
  }

  /** `null` turns quiet hours off. */
  setQuietHours(quietHours: QuietHours | null): Promise<boolean> {
    return this.#change({ action: "setQuietHours", quietHours: quietHours ?? undefined });
  }

  /** Forgets one of `state.failures`, or all of them. */
  clearFailure(failure?: Failure): void {
    this.#session?.store.forgetFailures((_, it) => !failure || it === failure);
    this.#publish();
  }

  #change(change: Change, confirmed?: Promise<boolean>): Promise<boolean> {
    return this.#session?.change(change, confirmed) ?? Promise.resolve(false);
  }

  readonly #publish = (): void => {
    const state = this.#session?.state ?? SIGNED_OUT;
    if (state === this.#state) return;
    this.#state = state;
    this.#changes.dispatchEvent(new Event("change"));
  };
}

function marking(action: "markRead" | "dismiss", { id, version, read }: Row): Change {
  return { action, id, seenUpTo: version, wasUnread: !read };
}

function parseCanisterId(id: string | Principal): Principal {
  try {
    return Principal.from(typeof id === "string" ? id.trim().toLowerCase() : id);
  } catch (cause) {
    throw new TypeError(`"${String(id)}" is not a canister id`, { cause });
  }
}
