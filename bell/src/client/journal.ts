import type { Marking } from "./changes.js";

export interface Entry {
  readonly key: string;
  readonly marking: Marking;
  /** The count before the marking. A query cannot tell whether it has counted the marking yet. */
  readonly unread: number;
}

/**
 * Markings that the canister has not confirmed, in `localStorage`. A click on a link can unload the
 * page before its update is even signed; the next page finds the marking here and sends it. An
 * entry holds numbers, never a row's text, and has its own key so that tabs cannot clobber it.
 */
export class Journal {
  readonly #prefix: string;

  constructor(inboxName: string) {
    this.#prefix = `${inboxName}:`;
  }

  /** Returns the entry's key. */
  add(marking: Marking, unread: number): string {
    const id = "id" in marking ? marking.id : "";
    const key = this.#prefix + [Date.now(), marking.action, id].join(":");
    const text = JSON.stringify({ marking, unread }, (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    withStorage((storage) => {
      storage.setItem(key, text);
    });
    return key;
  }

  remove(key: string): void {
    withStorage((storage) => {
      storage.removeItem(key);
    });
  }

  /** Oldest first. */
  entries(): Entry[] {
    const keys = withStorage((storage) => Object.keys(storage)) ?? [];
    return keys
      .filter((key) => key.startsWith(this.#prefix))
      .sort()
      .flatMap((key) => withStorage((storage) => parse(key, storage.getItem(key) ?? "")) ?? []);
  }
}

function parse(key: string, text: string): Entry {
  const { marking, unread } = JSON.parse(text, (name, value: string) =>
    name === "id" || name === "seenUpTo" ? BigInt(value) : value,
  ) as Entry;
  return { key, marking, unread };
}

/** Storage may be missing, blocked or full. The marking is sent all the same. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
