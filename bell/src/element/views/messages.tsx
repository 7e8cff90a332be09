import type { VNode } from "preact";
import type { Context, Notice } from "../context.js";
import { glyphs } from "../icons.js";
import { IconButton } from "./controls.js";

type Props = Context & { notice?: Notice; clearNotice: () => void };

/** The foot of the panel. The live regions are always there, so that what enters is spoken. */
export function Messages({ inbox, state, strings, notice, clearNotice }: Props): VNode {
  const { failure } = state;
  const undo = (): void => {
    notice?.undo?.();
    clearNotice();
  };
  return (
    <>
      <div role="status">
        {notice && (
          <div class="message" part="message">
            <span dir="auto">{notice.text}</span>
            {notice.undo && (
              <button class="text-button" onClick={undo}>
                {strings.undo}
              </button>
            )}
          </div>
        )}
      </div>
      <div role="alert">
        {failure && (
          <div class="message failure" part="message">
            <span dir="auto">
              {strings.failed(failure.action)} {failure.kind === "refused" && failure.error.message}
            </span>
            <IconButton
              icon={glyphs.close}
              label={strings.close}
              onClick={() => inbox.clearFailure()}
            />
          </div>
        )}
      </div>
    </>
  );
}
