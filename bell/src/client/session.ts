import type { Identity } from "@icp-sdk/core/agent";
import { Principal } from "@icp-sdk/core/principal";
import { createAgent } from "./agent.js";
import { readPage, readPreferences, sendChange } from "./canister.js";
import { changeRows, type Change } from "./changes.js";
import { Journal } from "./journal.js";
import { extend, reread, type ReadPage } from "./listing.js";
import type { InboxOptions, InboxState } from "./model.js";
import { Outbox } from "./outbox.js";
import { Poller } from "./poller.js";
import { toProblem } from "./problems.js";
import { Store } from "./store.js";
import { Transport } from "./transport.js";

/** What a tab tells the others when it has changed the inbox, or found it changed. */
interface News {
  time: bigint;
  unread?: number;
}

/** One identity's time with the inbox. Nothing in it is shared with the next identity's. */
export class Session {
  readonly store = new Store();
  /** What is on screen, and so is read again at each refresh. With neither, only the count is. */
  readonly watched = { rows: false, preferences: false };

  readonly #principal: string;
  readonly #pageSize: number;
  readonly #changed: () => void;
  readonly #transport: Transport;
  readonly #outbox: Outbox;
  readonly #poller: Poller;
  readonly #tabs: BroadcastChannel;
  readonly #ended = new AbortController();
  /** The latest read. Starting another makes it outdated. */
  #read?: AbortController;
  #reading?: Promise<void>;

  constructor(
    options: InboxOptions & { pageSize: number },
    identity: Identity,
    changed: () => void,
  ) {
    const canister = Principal.from(options.canisterId);
    const agent = createAgent(options, identity);
    this.#principal = identity.getPrincipal().toText();
    this.#pageSize = options.pageSize;
    this.#changed = changed;
    this.#transport = new Transport(agent, canister);

    const name = `notify:${agent.host.host}:${canister.toText()}:${this.#principal}`;
    this.#outbox = new Outbox(new Journal(name), {
      send: (change) => sendChange(this.#transport, change),
      confirmed: (change) => {
        this.store.confirm(change);
        this.#tellTabs();
        void this.refresh();
      },
      failed: ({ action }, problem) => {
        this.store.failure = { ...problem, action };
        // If only the reply was lost, the change was made after all.
        void this.refresh();
      },
    });
    this.#poller = new Poller(() => void this.poll(), this.#ended.signal);
    this.#tabs = new BroadcastChannel(name);
    this.#tabs.onmessage = ({ data }: MessageEvent<News>) => {
      this.#hear(data);
    };
  }

  get state(): InboxState {
    return { principal: this.#principal, ...this.store.view(this.#outbox.changes) };
  }

  /** The loaded rows that are read, whatever the filter. */
  get readIds(): bigint[] {
    const rows = this.#outbox.changes.reduce(changeRows, this.store.lists.all?.rows ?? []);
    return rows.filter((row) => row.read).map((row) => row.id);
  }

  end(): void {
    this.#ended.abort();
    this.#read?.abort();
    this.#tabs.close();
  }

  change(change: Change): Promise<boolean> {
    this.store.failure = undefined;
    const done = this.#outbox.add(change, this.state.unread ?? 0);
    this.#changed();
    return done;
  }

  /** Refreshes, after taking over what an unloaded page left unsent. */
  poll(): Promise<void> {
    this.store.unread = this.#outbox.resume() ?? this.store.unread;
    return this.refresh();
  }

  /** Reads what is watched. `fromTop` lets go of all pages but the first. */
  async refresh(fromTop = false): Promise<void> {
    if (this.#ended.signal.aborted) return;
    this.#read?.abort();
    this.#read = new AbortController();
    this.#reading = this.#readWatched(fromTop, this.#read.signal);
    this.#changed();
    await this.#reading;
  }

  async #readWatched(fromTop: boolean, outdated: AbortSignal): Promise<void> {
    const reads = [
      this.watched.rows ? this.#readRows(fromTop, outdated) : this.#readCount(outdated),
    ];
    if (this.watched.preferences) reads.push(this.#readPreferences(outdated));
    const problem = await Promise.all(reads).then(() => undefined, toProblem);
    if (this.#ended.signal.aborted) return;
    // Whoever waits for this read is waiting for the one that replaced it.
    if (outdated.aborted) return this.#reading;
    this.store.problem = problem;
    this.store.loadingMore = false;
    this.#poller.restart(!problem);
    this.#changed();
  }

  async #readCount(outdated: AbortSignal): Promise<void> {
    const unread = await this.#transport.query(outdated, "unread_count");
    if (!outdated.aborted) this.#setUnread(unread);
  }

  async #readRows(fromTop: boolean, outdated: AbortSignal): Promise<void> {
    const { store } = this;
    const filter = store.listed(this.#outbox.changes);
    const shown = store.lists[filter];
    const read: ReadPage = (limit, cursor) =>
      readPage(this.#transport, outdated, filter, limit, cursor);
    const list = await (shown && store.loadingMore
      ? extend(read, this.#pageSize, shown)
      : reread(read, this.#pageSize, shown && !fromTop ? shown.rows : []));
    if (outdated.aborted) return;
    store.lists[filter] = list;
    store.loadingMore = false;
    this.#setUnread(list.unread);
    // The count has just reached or left zero, which puts the other list on screen.
    if (store.listed(this.#outbox.changes) !== filter) await this.#readRows(true, outdated);
  }

  async #readPreferences(outdated: AbortSignal): Promise<void> {
    const preferences = await readPreferences(this.#transport, outdated);
    if (!outdated.aborted) this.store.preferences = preferences;
  }

  /** False while a change is under way: a count from then may or may not include the change. */
  get #countsAreExact(): boolean {
    return this.#outbox.changes.length === 0;
  }

  #setUnread(unread: number): void {
    if (!this.#countsAreExact || unread === this.store.unread) return;
    this.store.unread = unread;
    this.#tellTabs();
  }

  #tellTabs(): void {
    if (this.#ended.signal.aborted) return;
    this.#tabs.postMessage({
      time: this.#transport.time,
      unread: this.store.unread,
    } satisfies News);
  }

  #hear({ time, unread }: News): void {
    if (this.#transport.advance(time) && this.#countsAreExact) {
      this.store.unread = unread ?? this.store.unread;
      this.#changed();
    }
    if (this.watched.rows || this.watched.preferences) this.#poller.pollIfVisible();
  }
}
