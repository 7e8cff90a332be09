import type { VNode } from "preact";
import type { Mute, Row } from "../../client/model.js";
import { covers } from "../../client/mutes.js";
import type { PanelContext } from "../context.js";
import { describeMute } from "../describe.js";
import { moveFocus } from "../focus.js";
import { glyphs } from "../icons.js";
import { useMenu } from "../popover.js";
import { IconButton } from "./controls.js";

export function RowMenu(props: PanelContext & { row: Row }): VNode {
  const { inbox, state, strings, memory, announce, row } = props;
  const { isOpen, close, trigger, popup } = useMenu(`menu-${row.id}`);
  const triggerId = `options-${row.id}`;

  const item = (label: string, choose?: () => unknown): VNode => (
    <button
      key={label}
      role="menuitem"
      tabindex={-1}
      aria-disabled={!choose}
      onClick={() => {
        close();
        choose?.();
      }}
    >
      <bdi class="clamp">{label}</bdi>
    </button>
  );
  const muteItem = (mute: Mute): VNode => {
    const what = describeMute(mute, strings, row);
    const undo = { run: () => void inbox.unmute(mute), returnTo: triggerId };
    return item(strings.mute(what), () => {
      memory.noteOrigin(mute, row);
      const notice = { text: strings.muted(what), hint: strings.mutesHint, undo };
      announce(notice, () => inbox.mute(mute));
    });
  };
  const muteItems = (): VNode[] => {
    if (row.level === "urgent") return [item(strings.urgentNotMuted)];
    if (!state.preferences) return [item(strings.loading)];
    const { mutes } = state.preferences;
    const offered = mutesFor(row).filter((mute) => !mutes.some((it) => covers(it, mute)));
    return offered.length > 0 ? offered.map(muteItem) : [item(strings.alreadyMuted)];
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const items = [...(event.currentTarget as Element).querySelectorAll("button")];
    moveFocus(event, items, items.indexOf(event.target as HTMLButtonElement));
    // The row's own keys are not the menu's.
    if (event.key === "Delete") event.preventDefault();
    if (event.key !== "Tab") return;
    // Closing puts the focus on the menu's button, which is where Shift+Tab was going.
    close();
    if (event.shiftKey) event.preventDefault();
  };

  return (
    <>
      <IconButton
        id={triggerId}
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
        onKeyDown={onKeyDown}
        {...popup}
      >
        {isOpen && !row.read && item(strings.markRead, () => inbox.markRead(row))}
        {isOpen && muteItems()}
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
