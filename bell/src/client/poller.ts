const INTERVAL_MS = 60_000;
const MAX_INTERVAL_MS = 15 * 60_000;

/** Absent in a worker and in Node, where the inbox counts as always visible. */
const page = globalThis.document as Document | undefined;

/** Says when to read: each minute while the page is visible, and on its return or the network's. */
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

  /** Counts the wait from a read that has just ended. Each failure in a row doubles it. */
  restart(succeeded: boolean): void {
    this.#failures = succeeded ? 0 : this.#failures + 1;
    clearTimeout(this.#timer);
    if (this.#stopped.aborted) return;
    const wait = Math.min(INTERVAL_MS * 2 ** this.#failures, MAX_INTERVAL_MS);
    this.#timer = setTimeout(this.pollIfVisible, wait);
  }
}
