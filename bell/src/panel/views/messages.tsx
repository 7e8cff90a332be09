import type { ComponentChildren, VNode } from "preact";
import type { Failure } from "../../client/model.js";
import type { PanelContext } from "../context.js";
import { describeFailure } from "../describe.js";
import { glyphs } from "../icons.js";
import type { Notice } from "../notices.js";
import { IconButton, TextButton } from "./controls.js";
import { saveDraft } from "./quiet-hours.js";

type Props = PanelContext & { notice?: Notice; undo: () => void; inSettings: boolean };

/** The foot of the panel. The live regions are always there, so that what enters is spoken. */
export function Messages(props: Props): VNode {
  const { state, strings, draft, setDraft, notice, undo, inSettings } = props;
  return (
    <>
      <div role="status" aria-atomic="false">
        {draft && !inSettings && (
          <Message text={strings.unsaved}>
            <TextButton label={strings.discard} onClick={() => setDraft(() => undefined)} />
            {draft.start !== draft.end && (
              <TextButton label={strings.save} onClick={() => saveDraft(props)} />
            )}
          </Message>
        )}
        {state.slow && <Message text={strings.stillSaving} />}
        {notice && (
          <Message key={notice} class="notice" text={notice.text} hint={notice.hint}>
            {notice.undo && <TextButton label={strings.undo} onClick={undo} />}
          </Message>
        )}
      </div>
      <div class="failures" role="alert" aria-atomic="false">
        {state.failures.map((failure) => (
          <FailureView key={failure} {...props} failure={failure} />
        ))}
      </div>
    </>
  );
}

function FailureView(props: PanelContext & { failure: Failure }): VNode {
  const { inbox, strings, failure } = props;
  const { kind, error } = failure;
  const reason = kind === "refused" ? error.message : kind === "error" ? undefined : strings[kind];
  return (
    <Message class="failure" text={describeFailure(failure, props)} hint={reason}>
      <IconButton
        icon={glyphs.close}
        label={strings.close}
        onClick={() => inbox.clearFailure(failure)}
      />
    </Message>
  );
}

interface MessageProps {
  class?: string;
  text: string;
  hint?: string;
  children?: ComponentChildren;
}

function Message({ class: sort = "", text, hint, children }: MessageProps): VNode {
  return (
    <div class={`message ${sort}`} part="message">
      <div>
        <p class="clamp">{text}</p> {hint && <p class="hint">{hint}</p>}
      </div>
      {children}
    </div>
  );
}
