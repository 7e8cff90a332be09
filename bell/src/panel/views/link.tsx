import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Row } from "../../client/model.js";
import type { PanelContext } from "../context.js";

/** A press that travels further than this, and leaves text selected, was meant to select it. */
const DRAG_PX = 4;

type Props = PanelContext & {
  row: Row;
  href?: string;
  id?: string;
  class: string;
  /** For a click with no link to follow. */
  onPress?: () => void;
  children: ComponentChildren;
};

/** A row's text, which can be selected. A click marks the row, and follows the link if there is one. */
export function RowLink(props: Props): VNode {
  const { inbox, emit, close, row, href, id, onPress, children } = props;
  const pressedAt = useRef([0, 0] as [number, number]);

  const onClick = (event: MouseEvent): void => {
    const [x, y] = pressedAt.current;
    const hasDragged = event.detail > 0 && Math.hypot(event.x - x, event.y - y) > DRAG_PX;
    if (hasDragged && getSelection()?.toString()) return event.preventDefault();
    void inbox.markRead(row);
    if (!href) return onPress?.();
    // With a modifier the browser opens the link elsewhere, and the user stays here.
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    if (!emit("notify-navigate", { href, row })) event.preventDefault();
    close();
  };
  const shared = {
    id,
    class: `selectable ${props.class}`,
    onClick,
    onMouseDown: ({ x, y }: MouseEvent) => (pressedAt.current = [x, y]),
  };

  if (!href) return <button {...shared}>{children}</button>;
  return (
    <a
      {...shared}
      href={href}
      draggable={false}
      onAuxClick={({ button }) => button === 1 && void inbox.markRead(row)}
    >
      {children}
    </a>
  );
}
