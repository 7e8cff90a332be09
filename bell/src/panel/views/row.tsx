import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Row } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { useIsCut } from "../cut.js";
import { glyphs, iconFor } from "../icons.js";
import { Icon, IconButton } from "./controls.js";
import { EarlierTexts } from "./earlier.js";
import { RowLink } from "./link.js";
import { RowMenu } from "./menu.js";
import { Text } from "./text.js";

type Props = PanelContext & { row: Row };

export function RowView(props: Props): VNode {
  const { strings, row } = props;
  const element = useRef<HTMLLIElement>(null);
  const [isExpanded, setExpanded] = useState(false);
  const hasMore = useIsCut(element, row) || row.earlier > 0;
  const offer = row.earlier > 0 ? strings.more(row.earlier) : strings.expand;
  const status = row.read ? "read" : "unread";

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Delete" || event.defaultPrevented) return;
    event.preventDefault();
    if (!event.repeat) dismiss(props);
  };

  return (
    <li
      ref={element}
      class={`row ${status} ${isExpanded ? "expanded" : ""}`}
      part={`row row-${status}`}
      data-version={String(row.version)}
      onKeyDown={onKeyDown}
    >
      {/* With nowhere to go for the rest, a click shows the whole text. */}
      <RowLink
        {...props}
        id={`row-${row.id}`}
        class="main"
        href={row.link}
        onPress={() => hasMore && setExpanded(true)}
      >
        <Content {...props} />
      </RowLink>
      {(hasMore || isExpanded) && (
        <button
          class="text-button expand"
          part="expand"
          aria-expanded={isExpanded}
          aria-describedby={`title-${row.id}`}
          onClick={() => setExpanded(!isExpanded)}
        >
          <bdi>{isExpanded ? strings.collapse : offer}</bdi>
        </button>
      )}
      {isExpanded && row.earlier > 0 && <EarlierTexts {...props} />}
      <div class="actions">
        <IconButton
          icon={glyphs.close}
          label={strings.dismiss}
          aria-describedby={`title-${row.id}`}
          onClick={() => dismiss(props)}
        />
        <RowMenu {...props} />
      </div>
    </li>
  );
}

/** The row is deleted only once its notice, and with it the Undo, has gone. */
function dismiss({ inbox, strings, announce, row }: Props): void {
  const confirmed = new Promise<boolean>((confirm) => {
    const undo = { run: () => confirm(false), returnTo: `row-${row.id}` };
    announce({ text: strings.dismissed(strings.row(row)), undo, ended: () => confirm(true) });
  });
  void inbox.dismiss(row, confirmed);
}

function Content(props: Props): VNode {
  const { strings, icons, row } = props;
  return (
    <>
      {!row.read && <span class="dot" part="dot" role="img" aria-label={strings.unread} />}
      <span class={`icon ${row.level}`} part={`icon icon-${row.level}`}>
        <Icon icon={iconFor(row.kind, icons)} />
      </span>
      <Text
        {...props}
        of={row}
        titleId={`title-${row.id}`}
        // A mixed row's count is not of the text that it shows.
        pill={row.count > 1 && !row.mixed && strings.tally(row.count)}
        at={row.createdAt}
        firstAt={row.firstAt}
      />
    </>
  );
}
