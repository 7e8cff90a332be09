import type { VNode } from "preact";
import { muteKey } from "../../client/mutes.js";
import type { Mute } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { capitalise, describeMute } from "../describe.js";
import { QuietHoursForm } from "./quiet-hours.js";
import { Trouble, Waiting } from "./states.js";

export function Settings(context: PanelContext): VNode {
  const { inbox, state, strings, announce } = context;
  if (!state.preferences) return <Waiting {...context} />;
  const { quietHours, mutes } = state.preferences;

  return (
    <>
      <Trouble {...context} layout="banner" />
      <div class="scroller settings" part="settings">
        <QuietHoursForm {...context} saved={quietHours} />
        <section>
          <h3>{strings.mutes}</h3>
          <p class="hint">{mutes.length > 0 ? strings.mutesHint : strings.noMutes}</p>
          <ul class="mutes">
            {mutes.map((mute) => (
              <MuteView key={muteKey(mute)} {...context} mute={mute} />
            ))}
          </ul>
        </section>
        <section class="line">
          <div>
            <h3>{strings.history}</h3>
            <p class="hint">{strings.historyHint}</p>
          </div>
          <button
            class="button"
            onClick={() => announce({ text: strings.cleared }, () => inbox.clearRead())}
          >
            {strings.clearRead}
          </button>
        </section>
      </div>
    </>
  );
}

function MuteView(props: PanelContext & { mute: Mute }): VNode {
  const { inbox, state, strings, dates, memory, announce, mute } = props;
  const id = encodeURIComponent(muteKey(mute));
  const what = describeMute(mute, strings, memory.originOf(mute, state.rows));
  const undo = { run: () => void inbox.mute(mute), returnTo: `unmute-${id}` };
  return (
    <li class="line">
      <div id={id}>
        <bdi>{capitalise(what, dates.locale)}</bdi>{" "}
        {mute.producer && <bdi class="hint">{strings.producer(mute.producer)}</bdi>}
      </div>
      <button
        id={undo.returnTo}
        class="text-button unmute"
        aria-describedby={id}
        onClick={() => announce({ text: strings.unmuted(what), undo }, () => inbox.unmute(mute))}
      >
        {strings.unmute}
      </button>
    </li>
  );
}
