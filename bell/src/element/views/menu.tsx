import type { VNode } from "preact";
import type { Mute, Row } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { describeMute } from "../describe.js";
import { moveFocus } from "../focus.js";
import { glyphs } from "../icons.js";
import { usePopover } from "../popover.js";
import { IconButton } from "./controls.js";

type Props = PanelContext & { row: Row; expand?: () => void };

export function RowMenu({ inbox, strings, announce, row, expand }: Props): VNode {
  const { isOpen, close, trigger, popup } = usePopover(`menu-${row.id}`);

  const item = (label: string, choose: () => unknown): VNode => (
    <button
      role="menuitem"
      tabindex={-1}
      onClick={() => {
        close();
        choose();
      }}
    >
      <bdi>{label}</bdi>
    </button>
  );
  const muteItem = (mute: Mute): VNode => {
    const what = describeMute(mute, strings);
    const notice = { text: strings.muted(what), undo: () => void inbox.unmute(mute) };
    return item(strings.mute(what), () => announce(inbox.mute(mute), notice));
  };

  return (
    <>
      <IconButton
        icon={glyphs.options}
        label={strings.options}
        aria-describedby={`title-${row.id}`}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        {...trigger}
      />
      <div
        class="menu popup"
        part="menu"
        role="menu"
        aria-label={strings.options}
        onKeyDown={moveAmongItems}
        {...popup}
      >
        {isOpen && !row.read && item(strings.markRead, () => inbox.markRead(row))}
        {isOpen && expand && item(strings.expand, expand)}
        {isOpen && mutesFor(row).map(muteItem)}
      </div>
    </>
  );
}

/** Kinds and subjects are each producer's own words; an actor is the same person everywhere. */
function mutesFor({ producer, kind, subject, actors: [actor] }: Row): Mute[] {
  return [
    { producer, kind },
    ...(subject ? [{ producer, subject }] : []),
    ...(actor ? [{ actor }] : []),
  ];
}

function moveAmongItems(event: KeyboardEvent): void {
  const items = [...(event.currentTarget as Element).querySelectorAll("button")];
  moveFocus(event, items, items.indexOf(event.target as HTMLButtonElement));
  // The row's own keys are not the menu's.
  if (event.key === "Delete") event.stopPropagation();
}
