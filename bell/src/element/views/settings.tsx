import type { VNode } from "preact";
import { muteKey } from "../../client/changes.js";
import type { Mute } from "../../client/model.js";
import type { Context, PanelContext } from "../context.js";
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
            {mutes.map((mute, index) => (
              <MuteView key={muteKey(mute)} {...context} mute={mute} id={`mute-${index}`} />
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
            onClick={() => announce(inbox.clearRead(), { text: strings.cleared })}
          >
            {strings.clearRead}
          </button>
        </section>
      </div>
    </>
  );
}

function MuteView({
  inbox,
  strings,
  dates,
  mute,
  id,
}: Context & { mute: Mute; id: string }): VNode {
  return (
    <li class="line">
      <div id={id}>
        <bdi>{capitalise(describeMute(mute, strings), dates.locale)}</bdi>{" "}
        {mute.producer && <bdi class="hint">{strings.producer(mute.producer)}</bdi>}
      </div>
      <button class="text-button" aria-describedby={id} onClick={() => void inbox.unmute(mute)}>
        {strings.unmute}
      </button>
    </li>
  );
}
