import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Context, PanelContext } from "../context.js";
import { locateRow, moveFocus } from "../focus.js";
import { glyphs } from "../icons.js";
import { useNotices } from "../notices.js";
import { attach } from "../popover.js";
import { SlipGuard } from "../slips.js";
import { useSteady } from "../steady.js";
import { IconButton } from "./controls.js";
import { List } from "./list.js";
import { Messages } from "./messages.js";
import { Settings } from "./settings.js";

export function Panel(props: Context): VNode {
  const { inbox, strings, memory, frame, button } = props;
  const [inSettings, setInSettings] = useState(false);
  const { notice, announce, undo } = useNotices(frame);
  const guard = useMemo(() => new SlipGuard(frame), [frame]);
  useSteady(frame, guard);

  useLayoutEffect(() => {
    const stops = [attach(button, frame), guard.start()];
    frame.focus();
    return () => {
      for (const stop of stops) stop();
      const { preferences, saving } = inbox.state;
      if (preferences && !saving) memory.forgetOriginsBut(preferences.mutes);
      // A failure stays until it has been on screen: the panel may have closed before it happened.
      queueMicrotask(() => inbox.clearFailure());
    };
  }, [inbox, memory, frame, button, guard]);

  useLayoutEffect(() => {
    frame.onkeydown = (event) => handleKey(event, frame, notice?.undo && undo);
  });

  const context: PanelContext = {
    ...props,
    guard,
    announce,
    close: () => frame.togglePopover(false),
  };

  return (
    <>
      <div class="header" part="header">
        <h2 part="heading">{inSettings ? strings.settings : strings.title}</h2>
        {!inSettings && <MarkAllRead {...context} />}
        {/* One button for both ways, so that it keeps the focus. */}
        <IconButton
          class={inSettings ? "icon-button back" : "icon-button"}
          icon={inSettings ? glyphs.back : glyphs.settings}
          label={inSettings ? strings.back : strings.settings}
          onClick={() => setInSettings(!inSettings)}
        />
        {!inSettings && <Filters {...context} />}
      </div>
      {inSettings ? <Settings {...context} /> : <List {...context} />}
      <Messages {...context} notice={notice} undo={undo} inSettings={inSettings} />
    </>
  );
}

function handleKey(event: KeyboardEvent, frame: HTMLElement, undo?: () => void): void {
  // A held Enter would go on to press whatever takes the focus next.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  if (undo && event.key === "z" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    undo();
  }
  const [rows, index] = locateRow(frame, event.target as Element);
  if (rows.length > 0) moveFocus(event, rows, index);
}

function MarkAllRead({ inbox, state, strings }: Context): VNode {
  const newestShown = state.rows?.[0];
  const isOfUse = !!state.missed || (!!state.unread && !!newestShown);
  return (
    <button
      class="text-button"
      part="mark-all"
      aria-disabled={!isOfUse}
      onClick={() => isOfUse && void inbox.markAllRead(newestShown)}
    >
      {strings.markAllRead}
    </button>
  );
}

function Filters({ inbox, state, strings, place }: Context): VNode {
  return (
    <div class="filters" role="group" aria-label={strings.filter}>
      {(["all", "unread"] as const).map((filter) => (
        <button
          part={state.filter === filter ? "filter filter-active" : "filter"}
          aria-pressed={state.filter === filter}
          onClick={() => {
            if (filter !== state.filter) place.top = 0;
            void inbox.setFilter(filter);
          }}
        >
          {strings[filter]}{" "}
          {filter === "unread" && !!state.unread && <span class="count">{state.unread}</span>}
        </button>
      ))}
    </div>
  );
}
