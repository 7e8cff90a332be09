import {
  changePreferences,
  changeRows,
  isMarking,
  marks,
  targetOf,
  type Change,
} from "./changes.js";
import { listShows, preferencesShow } from "./evidence.js";
import type { Page } from "./listing.js";
import type { Failure, Filter, InboxState, Preferences, Problem, Row } from "./model.js";

/** What is known of one user's inbox, without the changes that are under way. */
export class Store {
  unread?: number;
  missed?: number;
  lists: Partial<Record<Filter, Page>> = {};
  preferences?: Preferences;
  filter: Filter = "all";
  loadingMore = false;
  problem?: Problem;
  /** Rows that were read in the Unread view. They stay in it until the reader leaves. */
  kept: readonly Row[] = [];
  /** By what the change was made to. */
  readonly #failures = new Map<string, { change: Change; failure: Failure }>();
  /** Changes under way that `unread` already includes. */
  readonly #counted = new WeakSet<Change>();

  setFilter(filter: Filter): void {
    this.filter = filter;
    this.loadingMore = false;
    this.kept = [];
    // The unread rows at hand stand in until the canister has listed them.
    const { all } = this.lists;
    this.lists.unread = all && { ...all, rows: all.rows.filter((row) => !row.read) };
  }

  /** A page's rows show which of the pending changes its count includes. */
  setList(filter: Filter, list: Page, pending: Change[]): void {
    this.lists[filter] = list;
    this.unread = list.unread;
    this.missed = list.missed;
    this.loadingMore = false;
    this.forgetFailures((change) => listShows(change, filter, list));
    for (const change of pending.filter((it) => "id" in it)) {
      if (!list.rows.some((row) => !row.read && marks(change, row))) this.#counted.add(change);
    }
  }

  setPreferences(preferences: Preferences): void {
    this.preferences = preferences;
    this.forgetFailures((change) => preferencesShow(change, preferences));
  }

  /** Notes a change that the user has just made. */
  begin(change: Change, pending: Change[]): void {
    this.#failures.delete(targetOf(change));
    if (change.action === "markAllRead") this.kept = [];
    if (change.action !== "markRead" || this.listed(pending) !== "unread") return;
    const shown = this.lists.unread?.rows.filter((row) => marks(change, row)) ?? [];
    this.kept = [...this.kept.filter((row) => row.id !== change.id), ...shown];
  }

  /** Folds in a change that the canister has made. */
  confirm(change: Change): void {
    this.missed = this.#missed([change]);
    this.unread = this.#unread([change]);
    this.preferences &&= changePreferences(this.preferences, change);
    this.kept = changeRows(this.kept, change);
    for (const filter of ["all", "unread"] as const) {
      const list = this.lists[filter];
      this.lists[filter] = list && { ...list, rows: changeRows(list.rows, change) };
    }
  }

  fail(change: Change, problem: Problem): void {
    const id = "id" in change ? change.id : undefined;
    const row = this.#loaded.find((row) => row.id === id);
    const mute = "mute" in change ? change.mute : undefined;
    if (change.action === "markRead") this.kept = this.kept.filter((row) => row.id !== id);
    const failure = { ...problem, action: change.action, row, mute };
    this.#failures.set(targetOf(change), { change, failure });
  }

  forgetFailures(isOver: (change: Change, failure: Failure) => boolean): void {
    for (const [target, { change, failure }] of this.#failures) {
      if (isOver(change, failure)) this.#failures.delete(target);
    }
  }

  /** The loaded rows that are read, whatever the filter. */
  readIds(pending: Change[]): bigint[] {
    const rows = pending.reduce(changeRows, this.#loaded);
    return [...new Set(rows.filter((row) => row.read).map((row) => row.id))];
  }

  /** The list to show. With nothing unread, the read history stands in for the unread rows. */
  listed(pending: Change[]): Filter {
    const isEmptied = this.#unread(pending) === 0 && !pending.reduce(changeRows, this.kept)[0];
    return isEmptied ? "all" : this.filter;
  }

  view(pending: Change[]): Omit<InboxState, "slow"> {
    const listed = this.listed(pending);
    const list = this.lists[listed];
    const hasMore = list?.next !== undefined;
    const rows =
      list &&
      (listed === "all" ? pending.reduce(changeRows, list.rows) : this.#unreadRows(list, pending));
    const failures = [...this.#failures.values()].map(({ failure }) => failure);
    return {
      unread: this.#unread(pending),
      filter: this.filter,
      listed,
      // A list that has run out before its last page is not empty, only not loaded.
      rows: hasMore && rows?.length === 0 ? undefined : rows,
      missed: this.#missed(pending),
      hasMore,
      loadingMore: this.loadingMore,
      preferences: this.preferences && pending.reduce(changePreferences, this.preferences),
      saving: pending.length > 0,
      problem: this.problem,
      failures,
      failure: failures.at(-1),
    };
  }

  get #loaded(): readonly Row[] {
    return [...(this.lists.unread?.rows ?? []), ...(this.lists.all?.rows ?? []), ...this.kept];
  }

  #unreadRows(list: Page, pending: Change[]): Row[] {
    const isIn = (rows: readonly Row[], { id }: Row): boolean => rows.some((row) => row.id === id);
    const rows = [...list.rows, ...this.kept.filter((row) => !isIn(list.rows, row))];
    return pending
      .reduce(changeRows, rows)
      .filter((row) => !row.read || isIn(this.kept, row))
      .sort((a, b) => Number(b.version - a.version));
  }

  #unread(pending: Change[]): number | undefined {
    return this.unread && pending.reduce((unread, it) => this.#lower(unread, it), this.unread);
  }

  /** As in the canister, it stays while there is a row that the reader has not seen. */
  #missed(pending: Change[]): number | undefined {
    const clears = (it: Change): boolean => it.action === "markAllRead" && !this.#unread([it]);
    return this.missed && (pending.some(clears) ? 0 : this.missed);
  }

  #lower(unread: number, change: Change): number {
    if (!isMarking(change) || this.#counted.has(change)) return unread;
    if (change.action !== "markAllRead") return Math.max(unread - Number(change.wasUnread), 0);
    const unseen = this.#loaded.filter((row) => !row.read && !marks(change, row));
    return Math.min(unread, new Set(unseen.map((row) => row.id)).size);
  }
}
