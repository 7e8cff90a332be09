import { page } from "./page.js";

const INTERVAL_MS = 60_000;
const FIRST_RETRY_MS = 2000;
/** The longest waits after a failure: while someone is looking at it, and otherwise. */
const MAX_WATCHED_RETRY_MS = 5000;
const MAX_RETRY_MS = 15 * 60_000;

/**
 * Says when to read: each minute while the page is visible, and on its return or the network's.
 * With no page, the inbox counts as always visible.
 */
export class Poller {
  readonly #poll: () => void;
  readonly #stopped: AbortSignal;
  #failures = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(poll: () => void, stopped: AbortSignal) {
    this.#poll = poll;
    this.#stopped = stopped;
    page?.addEventListener("visibilitychange", this.pollIfVisible, { signal: stopped });
    page?.defaultView?.addEventListener("online", this.pollIfVisible, { signal: stopped });
    stopped.addEventListener("abort", () => {
      clearTimeout(this.#timer);
    });
  }

  readonly pollIfVisible = (): void => {
    if (!page?.hidden) this.#poll();
  };

  /** Counts the wait from a read that has just ended. */
  wait(): void {
    this.#failures = 0;
    this.#pollIn(INTERVAL_MS);
  }

  /** Most faults pass in seconds, so the wait starts short. Each failure in a row doubles it. */
  retry(isWatched: boolean): void {
    const longest = isWatched ? MAX_WATCHED_RETRY_MS : MAX_RETRY_MS;
    const wait = FIRST_RETRY_MS * 2 ** this.#failures;
    if (wait < longest) this.#failures++;
    this.#pollIn(Math.min(wait, longest));
  }

  #pollIn(millis: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped.aborted) this.#timer = setTimeout(this.pollIfVisible, millis);
  }
}
