import { replaces, type Change } from "./changes.js";
import { withLock } from "./locks.js";
import { keysUnder, load, save } from "./storage.js";

export interface Entry {
  readonly key: string;
  readonly change: Change;
  /** The count before the change. A query cannot tell whether it has counted the change yet. */
  readonly unread: number;
}

interface Stored extends Omit<Entry, "key"> {
  /** The name of the lock that the page which is sending the entry holds. */
  readonly owner: string;
  readonly isReplaced?: boolean;
}

/**
 * Changes that the canister has not confirmed, in `localStorage`. A click on a link can unload the
 * page before its update is even signed; the next page finds the change here and sends it. An entry
 * never holds a row's text, and has its own key so that tabs cannot clobber it.
 *
 * One page at a time sends an entry: a second copy of a mute could land after its unmute.
 */
export class Journal {
  readonly #prefix: string;
  readonly #own = new Set<string>();
  readonly #knownOwners = new Set<string>();
  #lock?: { owner: string; release: () => void };

  constructor(inboxName: string) {
    this.#prefix = `${inboxName}/`;
    // Version 0.1 kept markings alone, with no owner. It must not find newer entries under its keys.
    for (const key of keysUnder(`${inboxName}:`)) {
      const old = load(key) as { marking?: Change; unread: number } | undefined;
      const moved = old?.marking && { change: old.marking, unread: old.unread, owner: inboxName };
      save(this.#prefix + key.slice(inboxName.length + 1), moved);
      save(key);
    }
  }

  add(change: Change, unread: number): Entry {
    // Another tab's older change may be stuck, and must not be sent after this one.
    for (const { key, ...stored } of this.#entries()) {
      if (this.#own.has(key) || !replaces(change, stored.change)) continue;
      save(key, { ...stored, isReplaced: true });
    }
    // Keys sort in the order of the changes, even if the clock is put back.
    const last = keysUnder(this.#prefix).at(-1)?.slice(this.#prefix.length) ?? "";
    const stamp = Math.max(Date.now(), (parseInt(last) || 0) + 1);
    return this.#claim({ key: `${this.#prefix}${stamp}:${uniqueName()}`, change, unread });
  }

  /** Whether another tab has since changed the same preference. */
  isReplaced(key: string): boolean {
    return !!(load(key) as Stored | undefined)?.isReplaced;
  }

  remove(key: string): void {
    save(key);
    this.leave(key);
  }

  /** Leaves the entry to another page. */
  leave(key: string): void {
    this.#own.delete(key);
    if (this.#own.size > 0) return;
    this.#lock?.release();
    this.#lock = undefined;
  }

  /** Hands over what each other page leaves, oldest first, once that page has gone or given up. */
  inherit(take: (entries: Entry[]) => void, stopped: AbortSignal): void {
    for (const { owner } of this.#entries()) {
      if (this.#knownOwners.has(owner)) continue;
      this.#knownOwners.add(owner);
      withLock(owner, () => {
        if (stopped.aborted) return;
        const left = this.#entries().filter((entry) => entry.owner === owner);
        if (left.length > 0) take(left.map((entry) => this.#claim(entry)));
      });
    }
  }

  #claim({ key, change, unread }: Entry): Entry {
    // A new name each time, since other tabs may be queueing for the last one.
    if (!this.#lock) {
      const owner = this.#prefix + uniqueName();
      const released = new Promise<void>((release) => (this.#lock = { owner, release }));
      this.#knownOwners.add(owner);
      withLock(owner, () => released);
    }
    this.#own.add(key);
    save(key, { change, unread, owner: this.#lock?.owner, isReplaced: this.isReplaced(key) });
    return { key, change, unread };
  }

  #entries(): (Entry & Stored)[] {
    return keysUnder(this.#prefix).flatMap((key) => {
      const { change, unread = 0, owner } = (load(key) ?? {}) as Partial<Stored>;
      return change?.action && owner ? { key, change, unread, owner } : [];
    });
  }
}

function uniqueName(): string {
  return Math.random().toString(36).slice(2);
}
