import type { VNode } from "preact";
import type { PanelContext } from "../context.js";
import { RowView } from "./row.js";
import { CaughtUp, Trouble, Waiting } from "./states.js";

export function List(context: PanelContext): VNode {
  const { inbox, state, strings } = context;
  const { rows, filter, unread, hasMore, loadingMore } = state;
  if (!rows || (rows.length === 0 && (unread || state.problem))) return <Waiting {...context} />;
  if (rows.length === 0) return <CaughtUp {...context} />;

  return (
    <>
      <Trouble {...context} layout="banner" />
      {/* Keyed, so that each filter starts at the top. */}
      <div class="scroller" key={filter}>
        {filter === "unread" && unread === 0 && <p class="note">{strings.nothingUnread}</p>}
        <ul part="list">
          {rows.map((row) => (
            <RowView key={String(row.id)} {...context} row={row} />
          ))}
        </ul>
        {hasMore && (
          <button
            class="load-more text-button"
            part="load-more"
            aria-disabled={loadingMore}
            onClick={() => void inbox.loadMore()}
          >
            {loadingMore ? strings.loading : strings.loadMore}
          </button>
        )}
      </div>
    </>
  );
}
