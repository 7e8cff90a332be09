import type { HttpAgent, Identity } from "@icp-sdk/core/agent";
import { Principal } from "@icp-sdk/core/principal";
import { createAgent } from "./agent.js";
import { readEarlier, readPage, readPreferences, sendChange } from "./canister.js";
import { changePreferences, isMarking, targetOf, type Change } from "./changes.js";
import { Journal, type Entry } from "./journal.js";
import { extend, reread, type ReadPage } from "./listing.js";
import type { Earlier, InboxOptions, InboxState, Mute, Preferences, Row } from "./model.js";
import { covers, findMutes, muteKey } from "./mutes.js";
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

/** One user's time with the inbox. Nothing in it is shared with the next user's. */
export class Session {
  readonly principal: string;
  readonly store = new Store();
  readonly transport: Transport;
  /** What is on screen, and so is read again at each refresh. With neither, only the count is. */
  readonly watched = { rows: false, preferences: false };

  readonly #agent: HttpAgent;
  readonly #pageSize: number;
  readonly #changed: () => void;
  readonly #journal: Journal;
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
    const ended = this.#ended.signal;
    this.principal = identity.getPrincipal().toText();
    this.#agent = createAgent(options, identity);
    this.#pageSize = options.pageSize;
    this.#changed = changed;
    this.transport = new Transport(this.#agent, canister);

    const name = `notify:${this.#agent.host.host}:${canister.toText()}:${this.principal}`;
    this.#journal = new Journal(name);
    this.#outbox = new Outbox(
      this.#journal,
      {
        send: (change) => sendChange(this.transport, change),
        made: (change) => {
          this.store.confirm(change);
          this.#tellTabs();
          void this.refresh();
        },
        failed: (change, problem) => {
          this.store.fail(change, problem);
          void this.refresh();
        },
        changed,
      },
      ended,
    );
    this.#poller = new Poller(() => void this.poll(), ended);
    this.#tabs = new BroadcastChannel(name);
    this.#tabs.onmessage = ({ data }: MessageEvent<News>) => {
      this.#hear(data);
    };
  }

  get state(): InboxState {
    const { changes, isSlow } = this.#outbox;
    return { principal: this.principal, slow: isSlow, ...this.store.view(changes) };
  }

  /** Takes a new identity of the same user. */
  renew(identity: Identity): void {
    this.#agent.replaceIdentity(identity);
  }

  end(): void {
    this.#ended.abort();
    this.#read?.abort();
    this.#tabs.close();
  }

  change(change: Change, confirmed?: Promise<boolean>): Promise<boolean> {
    const unread = this.state.unread ?? 0;
    this.store.begin(change, this.#outbox.changes);
    const done = this.#outbox.add(change, unread, confirmed);
    this.#changed();
    return done;
  }

  clearRead(): Promise<boolean> {
    const ids = this.store.readIds(this.#outbox.changes);
    return this.change({ action: "clearRead", ids, at: Date.now() });
  }

  /** The canister removes only an exact match, and calls it a success if there is none. */
  async unmute(wanted: Mute): Promise<boolean> {
    const earlier = this.#outbox.changes;
    const find = (known: Preferences): Mute[] =>
      findMutes(earlier.reduce(changePreferences, known).mutes, wanted);
    const remove = (mute: Mute, confirmed?: Promise<boolean>): Promise<boolean> =>
      this.change({ action: "unmute", mute }, confirmed);
    const { preferences } = this.store;
    if (preferences && this.watched.preferences) {
      return areAllMade(find(preferences).map((mute) => remove(mute)));
    }

    const fail = (error: unknown): Mute[] => {
      this.store.fail({ action: "unmute", mute: wanted }, toProblem(error));
      return [];
    };
    const reading = readPreferences(this.transport, this.#ended.signal).then(find, fail);
    // It enters the journal before the read ends, to keep its turn and to outlive the page.
    const isExact = reading.then((found) => found.some((mute) => covers(mute, wanted)));
    const exact = remove(wanted, isExact);
    if (await isExact) return exact;
    const later = this.#outbox.changes.filter((it) => !earlier.includes(it)).map(targetOf);
    const found = (await reading).filter((mute) => !later.includes(muteKey(mute)));
    await exact;
    return areAllMade(found.map((mute) => remove(mute)));
  }

  earlier({ id }: Row): Promise<Earlier[] | undefined> {
    const ended = this.#ended.signal;
    return readEarlier(this.transport, ended, id).then(
      // The next user must not be handed the last one's texts.
      (texts) => (ended.aborted ? undefined : texts),
      () => undefined,
    );
  }

  /** Refreshes, and tries again the changes that got no answer. */
  poll(): Promise<void> {
    this.#outbox.retryNow();
    return this.refresh();
  }

  /** Reads what is watched. */
  async refresh(): Promise<void> {
    if (this.#ended.signal.aborted) return;
    this.#journal.inherit((entries) => this.#resume(entries), this.#ended.signal);
    this.#read?.abort();
    this.#read = new AbortController();
    this.#reading = this.#readWatched(this.#read.signal);
    this.#changed();
    await this.#reading;
  }

  #resume(entries: Entry[]): void {
    const first = entries.find(({ change }) => isMarking(change));
    if (first && this.#countsAreExact) this.store.unread = first.unread;
    this.#outbox.resume(entries);
    this.#changed();
    if (this.#isWatched) void this.refresh();
  }

  async #readWatched(outdated: AbortSignal): Promise<void> {
    // Of the refreshes that are asked for together, only the last goes out.
    await Promise.resolve();
    const reads = [this.watched.rows ? this.#readRows(outdated) : this.#readCount(outdated)];
    if (this.watched.preferences) reads.push(this.#readPreferences(outdated));
    const problem = await Promise.all(reads).then(() => undefined, toProblem);
    if (this.#ended.signal.aborted) return;
    // Whoever waits for this read is waiting for the one that replaced it.
    if (outdated.aborted) return this.#reading;
    this.store.problem = problem;
    this.store.loadingMore = false;
    // Asking sooner does not mend a sign-in.
    if (problem?.kind === "offline" || problem?.kind === "error")
      this.#poller.retry(this.#isWatched);
    else this.#poller.wait();
    this.#changed();
  }

  async #readCount(outdated: AbortSignal): Promise<void> {
    const unread = await this.transport.query(outdated, "unread_count");
    if (outdated.aborted || !this.#countsAreExact || unread === this.store.unread) return;
    this.store.unread = unread;
    this.#tellTabs();
  }

  async #readRows(outdated: AbortSignal): Promise<void> {
    const { store } = this;
    const filter = store.listed(this.#outbox.changes);
    const shown = store.lists[filter];
    const read: ReadPage = (limit, cursor) =>
      readPage(this.transport, outdated, filter, limit, cursor);
    const list = await (shown && store.loadingMore
      ? extend(read, this.#pageSize, shown)
      : reread(read, this.#pageSize, shown?.rows ?? []));
    if (outdated.aborted) return;
    const isNews = list.unread !== store.unread;
    store.setList(filter, list, this.#outbox.changes);
    if (isNews) this.#tellTabs();
    // The count has just reached or left zero, which puts the other list on screen.
    if (store.listed(this.#outbox.changes) !== filter) await this.#readRows(outdated);
  }

  async #readPreferences(outdated: AbortSignal): Promise<void> {
    const preferences = await readPreferences(this.transport, outdated);
    if (!outdated.aborted) this.store.setPreferences(preferences);
  }

  get #isWatched(): boolean {
    return this.watched.rows || this.watched.preferences;
  }

  /** False while a marking is under way: a count from then may or may not include it. */
  get #countsAreExact(): boolean {
    return !this.#outbox.changes.some(isMarking);
  }

  #tellTabs(): void {
    if (this.#ended.signal.aborted) return;
    this.#tabs.postMessage({
      time: this.transport.time,
      unread: this.store.unread,
    } satisfies News);
  }

  #hear({ time, unread }: News): void {
    if (this.transport.advance(time) && this.#countsAreExact) {
      this.store.unread = unread ?? this.store.unread;
      this.#changed();
    }
    if (this.#isWatched) this.#poller.pollIfVisible();
  }
}

/** False if there is no change to make. */
async function areAllMade(changes: Promise<boolean>[]): Promise<boolean> {
  return changes.length > 0 && (await Promise.all(changes)).every(Boolean);
}
