import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Context } from "../context.js";
import { locateRow, moveFocus } from "../focus.js";
import { glyphs } from "../icons.js";
import { usePopover } from "../popover.js";
import { Icon } from "./controls.js";
import { Panel } from "./panel.js";

export function Bell(context: Context): VNode {
  const { inbox, state, strings, emit } = context;
  const { isOpen, close, trigger, popup } = usePopover("panel");
  const unread = state.unread ?? 0;

  useLayoutEffect(() => {
    if (!isOpen) return;
    // Both lead back to drawing, which must first finish.
    queueMicrotask(() => {
      void inbox.open();
      emit("notify-toggle", { open: true });
    });
    return () => {
      inbox.close();
      queueMicrotask(() => emit("notify-toggle", { open: false }));
    };
  }, [isOpen, inbox, emit]);

  return (
    <>
      <button
        class="bell"
        part="button"
        aria-label={strings.bell(unread)}
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        {...trigger}
      >
        <slot name="icon">
          <Icon icon={glyphs.bell} />
        </slot>
        {unread > 0 && (
          <span class="badge" part="badge" aria-hidden="true">
            <bdi>{strings.badge(unread)}</bdi>
          </span>
        )}
      </button>
      <div
        class="panel popup"
        part="panel"
        role="dialog"
        aria-label={strings.title}
        tabindex={-1}
        onKeyDown={moveAmongRows}
        {...popup}
      >
        {isOpen && <Panel {...context} close={close} frame={popup.ref.current} />}
      </div>
    </>
  );
}

function moveAmongRows(event: KeyboardEvent): void {
  const [rows, index] = locateRow(event.currentTarget as Element, event.target as Element);
  if (rows.length > 0) moveFocus(event, rows, index);
}
