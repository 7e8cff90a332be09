import { mustKeepOrder, type Change } from "./changes.js";
import type { Entry, Journal } from "./journal.js";
import type { Problem } from "./model.js";
import { page } from "./page.js";
import { isFinal, toProblem } from "./problems.js";

/** An update takes about half of this. */
const SLOW_MS = 4000;
const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 30_000;
/** A page can show that it is still saving. A program would only hang. */
const MAX_TRIES = page ? Infinity : 4;

/**
 * `undone`: the user took it back, or replaced it in another tab.
 * `left`: the session ended first, and the change waits in the journal for the next.
 */
type Outcome = "made" | "undone" | "left" | Problem;

interface Pending {
  readonly key: string;
  readonly change: Change;
  outcome?: Promise<Outcome>;
  isSlow?: boolean;
  /** Ends the pause before the next try, or skips it if this try is still under way. */
  wake?: () => void;
}

export interface OutboxHost {
  send(change: Change): Promise<void>;
  made(change: Change): void;
  failed(change: Change, problem: Problem): void;
  changed(): void;
}

/**
 * The changes that are under way. One that gets no answer may or may not have been made, so it is
 * sent again until the canister says which. Only a sure "no" rolls it back.
 */
export class Outbox {
  readonly #journal: Journal;
  readonly #host: OutboxHost;
  readonly #ended: AbortSignal;
  readonly #pending = new Set<Pending>();

  constructor(journal: Journal, host: OutboxHost, ended: AbortSignal) {
    this.#journal = journal;
    this.#host = host;
    this.#ended = ended;
    ended.addEventListener("abort", () => this.retryNow());
  }

  get changes(): Change[] {
    return [...this.#pending].map(({ change }) => change);
  }

  get isSlow(): boolean {
    return [...this.#pending].some(({ isSlow }) => isSlow);
  }

  /** `unread` is the count before the change. It waits for `confirmed`, and false undoes it. */
  add(change: Change, unread: number, confirmed?: Promise<boolean>): Promise<boolean> {
    return this.#start(this.#journal.add(change, unread), false, confirmed);
  }

  /** Takes over what other pages left. */
  resume(entries: Entry[]): void {
    for (const entry of entries) void this.#start(entry, true);
  }

  retryNow(): void {
    for (const { wake } of this.#pending) wake?.();
  }

  async #start({ key, change }: Entry, isResumed: boolean, confirmed?: Promise<boolean>) {
    // The network keeps no order. A change that needs none leaves at once, before the page can unload.
    const earlier = [...this.#pending].filter((it) => mustKeepOrder(it.change, change));
    const pending: Pending = { key, change };
    this.#pending.add(pending);
    pending.outcome = (async () => {
      if (confirmed && !(await confirmed.catch(() => false))) return "undone";
      for (const { outcome } of earlier) if ((await outcome) === "left") return "left";
      return this.#deliver(pending, isResumed);
    })();

    const outcome = await pending.outcome;
    this.#pending.delete(pending);
    if (outcome === "left") this.#journal.leave(key);
    else this.#journal.remove(key);
    if (outcome === "made") this.#host.made(change);
    else if (typeof outcome === "object") this.#host.failed(change, outcome);
    this.#host.changed();
    return outcome === "made";
  }

  async #deliver(pending: Pending, isResumed: boolean): Promise<Outcome> {
    const slowTimer = setTimeout(() => {
      pending.isSlow = true;
      this.#host.changed();
    }, SLOW_MS);
    try {
      for (let tries = 1; ; tries++) {
        if (this.#journal.isReplaced(pending.key)) return "undone";
        const woken = new Promise<void>((wake) => (pending.wake = wake));
        const problem = await this.#host.send(pending.change).then(() => undefined, toProblem);
        if (!problem) return "made";
        // An earlier try may have got through, and only a renewed sign-in can find out.
        const awaitsSignIn = problem.kind === "expired" && (isResumed || tries > 1);
        if ((isFinal(problem) && !awaitsSignIn) || tries === MAX_TRIES) return problem;
        await this.#pause(Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), MAX_PAUSE_MS), woken);
        if (this.#ended.aborted) return "left";
      }
    } finally {
      clearTimeout(slowTimer);
    }
  }

  async #pause(millis: number, woken: Promise<void>): Promise<void> {
    if (this.#ended.aborted) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    await Promise.race([woken, new Promise((resolve) => (timer = setTimeout(resolve, millis)))]);
    clearTimeout(timer);
  }
}
