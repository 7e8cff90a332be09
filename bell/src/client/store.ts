import { changePreferences, changeRows, changeUnread, type Change } from "./changes.js";
import type { Page } from "./listing.js";
import type { Failure, Filter, InboxState, Preferences, Problem } from "./model.js";

/** What is known of one user's inbox, without the changes that are under way. */
export class Store {
  unread?: number;
  lists: Partial<Record<Filter, Page>> = {};
  preferences?: Preferences;
  filter: Filter = "all";
  loadingMore = false;
  problem?: Problem;
  failure?: Failure;

  setFilter(filter: Filter): void {
    this.filter = filter;
    this.loadingMore = false;
    // The unread rows at hand stand in until the canister has listed them.
    const { all } = this.lists;
    this.lists.unread = all && { ...all, rows: all.rows.filter((row) => !row.read) };
  }

  /** Folds in a change that the canister has made. */
  confirm(change: Change): void {
    this.unread &&= changeUnread(this.unread, change);
    this.preferences &&= changePreferences(this.preferences, change);
    for (const filter of ["all", "unread"] as const) {
      const list = this.lists[filter];
      this.lists[filter] = list && { ...list, rows: changeRows(list.rows, change) };
    }
  }

  /** The list to show. With nothing unread, the read history stands in for the unread rows. */
  listed(pending: Change[]): Filter {
    return this.#unread(pending) === 0 ? "all" : this.filter;
  }

  view(pending: Change[]): InboxState {
    const listed = this.listed(pending);
    const list = this.lists[listed];
    const hasMore = list?.next !== undefined;
    const rows =
      list && pending.reduce(changeRows, list.rows).filter((row) => listed === "all" || !row.read);
    return {
      unread: this.#unread(pending),
      filter: this.filter,
      // A list that has run out before its last page is not empty, only not loaded.
      rows: hasMore && rows?.length === 0 ? undefined : rows,
      hasMore,
      loadingMore: this.loadingMore,
      preferences: this.preferences && pending.reduce(changePreferences, this.preferences),
      saving: pending.length > 0,
      problem: this.problem,
      failure: this.failure,
    };
  }

  #unread(pending: Change[]): number | undefined {
    return this.unread && pending.reduce(changeUnread, this.unread);
  }
}
