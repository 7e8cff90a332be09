import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Context, Notice, PanelContext } from "../context.js";
import { rememberFocus } from "../focus.js";
import { glyphs } from "../icons.js";
import { IconButton } from "./controls.js";
import { List } from "./list.js";
import { Messages } from "./messages.js";
import { Settings } from "./settings.js";

const NOTICE_MS = 8000;

type Props = Context & { close: () => void; frame: HTMLElement | null };

export function Panel({ frame, ...props }: Props): VNode {
  const { inbox, strings } = props;
  const [inSettings, setInSettings] = useState(false);
  const [notice, setNotice] = useState<Notice>();
  const restoreFocus = rememberFocus(frame);
  useLayoutEffect(restoreFocus);

  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  // A failure stays until it has been on screen: the panel may have closed before it happened.
  useLayoutEffect(() => () => queueMicrotask(() => inbox.clearFailure()), [inbox]);

  const context: PanelContext = {
    ...props,
    announce: (change, notice) => {
      setNotice(notice);
      void change.then((done) => done || setNotice((it) => (it === notice ? undefined : it)));
    },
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
          onClick={() => {
            setInSettings(!inSettings);
            if (!inSettings) void inbox.loadPreferences();
          }}
        />
        {!inSettings && <Filters {...context} />}
      </div>
      {inSettings ? <Settings {...context} /> : <List {...context} />}
      <Messages {...context} notice={notice} clearNotice={() => setNotice(undefined)} />
    </>
  );
}

function MarkAllRead({ inbox, state, strings }: Context): VNode {
  const newestShown = state.unread ? state.rows?.[0] : undefined;
  return (
    <button
      class="text-button"
      part="mark-all"
      aria-disabled={!newestShown}
      onClick={() => newestShown && void inbox.markAllRead(newestShown)}
    >
      {strings.markAllRead}
    </button>
  );
}

function Filters({ inbox, state, strings }: Context): VNode {
  return (
    <div class="filters" role="group" aria-label={strings.filter}>
      {(["all", "unread"] as const).map((filter) => (
        <button
          part={state.filter === filter ? "filter filter-active" : "filter"}
          aria-pressed={state.filter === filter}
          onClick={() => void inbox.setFilter(filter)}
        >
          {strings[filter]}{" "}
          {filter === "unread" && !!state.unread && <span class="count">{state.unread}</span>}
        </button>
      ))}
    </div>
  );
}
