import type { Mute, QuietHours, Row } from "../client/model.js";
import { covers, muteKey } from "../client/mutes.js";
import { load, save } from "../client/storage.js";

interface Stored {
  quietHours?: QuietHours;
  /** By `muteKey`. */
  origins?: Record<string, Row>;
}

/** What this device remembers of a user's settings, and the canister does not, until sign-out. */
export class Memory {
  readonly #key: string;
  /** Stands in where storage is blocked. */
  #own: Stored = {};

  constructor(key: string) {
    this.#key = key;
  }

  /** The hours that were last turned off. */
  get quietHours(): QuietHours | undefined {
    return this.#stored.quietHours;
  }

  set quietHours(quietHours: QuietHours | undefined) {
    this.#change({ quietHours });
  }

  /** The row that a mute was made from, or else one of `rows` that it matches. */
  originOf(mute: Mute, rows: readonly Row[] = []): Row | undefined {
    const matches = (row: Row): boolean => covers(mute, { ...row, actor: row.actors[0] });
    return this.#stored.origins?.[muteKey(mute)] ?? rows.find(matches);
  }

  /** Keeps the row without its body and link, which a mute's name does not need. */
  noteOrigin(mute: Mute, row: Row): void {
    const origin = { ...row, body: undefined, link: undefined };
    this.#change({ origins: { ...this.#stored.origins, [muteKey(mute)]: origin } });
  }

  forgetOriginsBut(mutes: readonly Mute[]): void {
    const keys = mutes.map(muteKey);
    const all = Object.entries(this.#stored.origins ?? {});
    const kept = all.filter(([key]) => keys.includes(key));
    if (kept.length < all.length) this.#change({ origins: Object.fromEntries(kept) });
  }

  get #stored(): Stored {
    return (load(this.#key) as Stored | undefined) ?? this.#own;
  }

  #change(fields: Stored): void {
    save(this.#key, (this.#own = { ...this.#stored, ...fields }));
  }
}
