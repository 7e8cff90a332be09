// What the panel shows in place of content, or above content that may be out of date.

import type { VNode } from "preact";
import type { Context } from "../context.js";
import { glyphs } from "../icons.js";
import { Icon } from "./controls.js";

export function CaughtUp({ strings }: Context): VNode {
  return (
    <div class="state" part="empty">
      <slot name="empty">
        <span class="icon">
          <Icon icon={glyphs.check} />
        </span>
      </slot>
      <p class="strong">{strings.caughtUp}</p>
    </div>
  );
}

/** For content that has not come yet. */
export function Waiting(context: Context): VNode {
  const { state, strings } = context;
  if (state.problem) return <Trouble {...context} layout="state" />;
  return (
    <div class="skeleton" part="loading" role="progressbar" aria-label={strings.loading}>
      <div />
      <div />
      <div />
    </div>
  );
}

type TroubleProps = Context & { layout: "state" | "banner" };

export function Trouble({ inbox, state, strings, layout }: TroubleProps): VNode | null {
  if (!state.problem) return null;
  const { kind: cause } = state.problem;
  const isSignIn = cause === "expired" || cause === "forbidden";
  const kind = isSignIn || cause === "offline" ? cause : "error";
  return (
    <div class={layout} part="problem" role="status">
      <span class="icon low">
        <Icon icon={kind === "offline" ? glyphs.offline : glyphs.warning} />
      </span>
      <p class="strong">{strings[kind]}</p>
      {layout === "state" && <p class="hint">{strings[`${kind}Hint`]}</p>}
      {!isSignIn && (
        <button
          class={layout === "state" ? "button" : "text-button"}
          onClick={() => void inbox.refresh()}
        >
          {strings.retry}
        </button>
      )}
    </div>
  );
}
