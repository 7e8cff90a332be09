import { isMarking, type Change } from "./changes.js";
import type { Journal } from "./journal.js";
import type { Problem } from "./model.js";
import { toProblem } from "./problems.js";

interface Pending {
  readonly change: Change;
  readonly done: Promise<boolean>;
}

export interface OutboxHost {
  send(change: Change): Promise<void>;
  confirmed(change: Change): void;
  failed(change: Change, problem: Problem): void;
}

/** The changes that are under way. */
export class Outbox {
  readonly #journal: Journal;
  readonly #host: OutboxHost;
  readonly #pending = new Set<Pending>();

  constructor(journal: Journal, host: OutboxHost) {
    this.#journal = journal;
    this.#host = host;
  }

  get changes(): Change[] {
    return [...this.#pending].map(({ change }) => change);
  }

  /** Resolves to whether the canister took the change. `unread` is the count before it. */
  add(change: Change, unread: number): Promise<boolean> {
    const journalKey = isMarking(change) ? this.#journal.add(change, unread) : undefined;
    return this.#start(change, journalKey, false);
  }

  /** Takes over the markings that other pages left, and returns the count before them. */
  resume(): number | undefined {
    if (this.#pending.size > 0) return undefined;
    const entries = this.#journal.entries();
    for (const { marking, key } of entries) void this.#start(marking, key, true);
    return entries[0]?.unread;
  }

  #start(change: Change, journalKey: string | undefined, resumed: boolean): Promise<boolean> {
    // The network keeps no order. Markings need none among themselves, so they leave at once.
    const earlier = [...this.#pending].filter((it) => !(isMarking(it.change) && isMarking(change)));
    const done = Promise.all(earlier.map((it) => it.done))
      .then(() => this.#host.send(change))
      .then(() => undefined, toProblem)
      .then((problem) => {
        this.#pending.delete(pending);
        // The user was told that a resumed marking is done, so it waits for the next poll.
        const waits = resumed && problem;
        if (journalKey && !waits) this.#journal.remove(journalKey);
        if (problem) this.#host.failed(change, problem);
        else this.#host.confirmed(change);
        return !problem;
      });
    const pending: Pending = { change, done };
    this.#pending.add(pending);
    return done;
  }
}
