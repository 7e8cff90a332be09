// Keeps a list of rows whole across pages, while rows arrive, leave and coalesce to the top.

import type { Row } from "./model.js";

export const MAX_PAGE_SIZE = 100;

/** One page, or several in a row. */
export interface Page {
  readonly rows: readonly Row[];
  readonly next?: bigint;
  readonly unread: number;
  readonly missed: number;
}

export type ReadPage = (limit: number, cursor?: bigint) => Promise<Page>;

/** Reads from the top: a page at least, and down to the last of the rows that were shown. */
export async function reread(read: ReadPage, size: number, shown: readonly Row[]): Promise<Page> {
  let list = await read(Math.min(Math.max(size, shown.length), MAX_PAGE_SIZE));
  while (list.next !== undefined) {
    const reached = list.rows.at(-1)?.version ?? 0n;
    const ids = new Set(list.rows.map((row) => row.id));
    const left = shown.filter((row) => row.version < reached && !ids.has(row.id)).length;
    if (left === 0) break;
    list = join(list, await read(Math.min(left, MAX_PAGE_SIZE), list.next));
  }
  return list;
}

/** Adds the next page. */
export async function extend(read: ReadPage, size: number, list: Page): Promise<Page> {
  const longer = list.next === undefined ? list : join(list, await read(size, list.next));
  // A row that coalesced meanwhile has jumped over the cursor, to the top (rule 1.4).
  const { rows, unread } = await read(1);
  const isWhole = rows[0]?.version === longer.rows[0]?.version && unread === list.unread;
  return isWhole ? longer : reread(read, size, longer.rows);
}

function join(list: Page, page: Page): Page {
  return { ...page, rows: [...list.rows, ...page.rows] };
}
