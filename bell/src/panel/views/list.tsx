import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { PanelContext } from "../context.js";
import { RowView } from "./row.js";
import { CaughtUp, Trouble, Waiting } from "./states.js";

export function List(context: PanelContext): VNode {
  const { inbox, state, strings } = context;
  const { rows, filter, unread, hasMore, loadingMore } = state;
  if (!rows || (rows.length === 0 && (unread || state.problem))) return <Waiting {...context} />;
  if (rows.length === 0)
    return (
      <>
        <CaughtUp {...context} />
        <Missed {...context} />
      </>
    );

  return (
    <>
      <Trouble {...context} layout="banner" />
      <Scroller key={filter} {...context}>
        {state.listed !== filter && <p class="note">{strings.nothingUnread}</p>}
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
        <Missed {...context} />
      </Scroller>
    </>
  );
}

function Missed({ state: { missed }, strings }: PanelContext): VNode | null {
  return missed ? (
    <p class="note missed" part="missed">
      {strings.missed(missed)}
    </p>
  ) : null;
}

/** Opens where the reader left it, unless rows have come since, which are at the top. */
function Scroller(props: PanelContext & { children: ComponentChildren }): VNode {
  const { place, children } = props;
  const { unread = 0 } = props.state;
  const element = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const top = unread > place.unread ? 0 : place.top;
    // By the next frame the rows have been measured, and have their final heights.
    requestAnimationFrame(() => element.current?.scrollTo({ top: (place.top = top) }));
  }, [place]);
  useLayoutEffect(() => void (place.unread = unread));

  return (
    <div class="scroller" ref={element} onScroll={(e) => (place.top = e.currentTarget.scrollTop)}>
      {children}
    </div>
  );
}
