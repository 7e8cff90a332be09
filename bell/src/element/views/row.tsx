import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Row } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { capitalise } from "../describe.js";
import { glyphs, iconFor } from "../icons.js";
import { Icon, IconButton } from "./controls.js";
import { RowMenu } from "./menu.js";

/** A title of this length fits in its two lines, even on a phone. */
const SHORT_TITLE = 30;

type Props = PanelContext & { row: Row };

export function RowView(props: Props): VNode {
  const { inbox, strings, emit, close, row } = props;
  const [isExpanded, setExpanded] = useState(false);
  const { link } = row;
  const status = row.read ? "read" : "unread";
  const mayBeCut = !!row.body || row.title.length > SHORT_TITLE;
  const markRead = (): void => void inbox.markRead(row);
  const dismiss = (): void => void inbox.dismiss(row);

  const follow = (event: MouseEvent, href: string): void => {
    markRead();
    // With a modifier the browser opens the link elsewhere, and the user stays here.
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    if (!emit("notify-navigate", { href, row })) event.preventDefault();
    close();
  };
  const expand = (): void => {
    setExpanded(!isExpanded);
    markRead();
  };

  return (
    <li
      class={`row ${status} ${isExpanded ? "expanded" : ""}`}
      part={`row row-${status}`}
      onKeyDown={({ key, repeat }) => key === "Delete" && !repeat && dismiss()}
    >
      {link ? (
        <a
          class="main"
          href={link}
          onClick={(event) => follow(event, link)}
          onAuxClick={({ button }) => button === 1 && markRead()}
        >
          <Content {...props} />
        </a>
      ) : (
        // With nowhere to go for the rest, a click shows the whole text.
        <button class="main" aria-expanded={isExpanded} onClick={expand}>
          <Content {...props} />
        </button>
      )}
      <div class="actions">
        <IconButton
          icon={glyphs.close}
          label={strings.dismiss}
          aria-describedby={`title-${row.id}`}
          onClick={dismiss}
        />
        <RowMenu
          {...props}
          expand={mayBeCut && !isExpanded ? () => setExpanded(true) : undefined}
        />
      </div>
    </li>
  );
}

function Content({ strings, icons, dates, row }: Props): VNode {
  const when = dates.relative(row.createdAt);
  const first = dates.relative(row.firstAt) ?? strings.justNow.toLocaleLowerCase(dates.locale);
  return (
    <>
      {!row.read && <span class="dot" part="dot" role="img" aria-label={strings.unread} />}
      <span class={`icon ${row.level}`} part={`icon icon-${row.level}`}>
        <Icon icon={iconFor(row.kind, icons)} />
      </span>
      <span class="text">
        <span class="headline">
          <span class="title" part="title" id={`title-${row.id}`} dir="auto">
            {row.title}
          </span>
          {row.count > 1 && (
            <bdi class="pill" part="pill">
              {row.mixed ? strings.more(row.count - 1) : strings.tally(row.count)}
            </bdi>
          )}
        </span>
        {row.body && (
          <span class="body" part="body" dir="auto">
            {row.body}
          </span>
        )}
        <span class="meta" part="meta">
          {row.level === "urgent" && <bdi class="alarm">{strings.urgent}</bdi>}
          <time dateTime={row.createdAt.toISOString()} title={dates.exact(row.createdAt)}>
            <bdi>{when ? capitalise(when, dates.locale) : strings.justNow}</bdi>
          </time>
          {row.count > 1 && (
            <time dateTime={row.firstAt.toISOString()} title={dates.exact(row.firstAt)}>
              <bdi>{strings.first(first)}</bdi>
            </time>
          )}
        </span>
      </span>
    </>
  );
}
