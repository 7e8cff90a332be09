import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Popover {
  isOpen: boolean;
  close: () => void;
  trigger: { ref: RefObject<HTMLButtonElement | null>; popovertarget: string };
  popup: {
    ref: RefObject<HTMLDivElement | null>;
    id: string;
    popover: "auto";
    onBeforeToggle: () => void;
    onToggle: (event: ToggleEvent) => void;
    onFocusOut: (event: FocusEvent) => void;
  };
}

/**
 * A native popover beside its button. The browser puts it above the page, whatever clips the top
 * bar, and closes it on Escape or a click elsewhere.
 */
export function usePopover(id: string): Popover {
  const [isOpen, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);
  const popup = useRef<HTMLDivElement>(null);
  const close = (): void => void popup.current?.togglePopover(false);

  useLayoutEffect(() => {
    if (!isOpen || !trigger.current || !popup.current) return;
    const stop = follow(trigger.current, popup.current);
    (popup.current.querySelector<HTMLElement>(":scope > [role=menuitem]") ?? popup.current).focus();
    return stop;
  }, [isOpen]);

  return {
    isOpen,
    close,
    trigger: { ref: trigger, popovertarget: id },
    popup: {
      ref: popup,
      id,
      popover: "auto",
      onBeforeToggle: () => {
        // The browser gives the focus back only from an outermost popover.
        if (popup.current?.matches(":focus-within")) trigger.current?.focus();
        // It merges a close and a quick reopening into one `toggle`, which would change nothing.
        setOpen(false);
      },
      onToggle: ({ newState }) => setOpen(newState === "open"),
      onFocusOut: ({ relatedTarget: to }) => {
        if (to instanceof Element && to !== trigger.current && !holds(popup.current, to)) close();
      },
    },
  };
}

function holds(popup: Element | null, element: Element): boolean {
  return !!popup?.contains(element.closest("[slot]")?.assignedSlot ?? element);
}

/** Keeps the anchor's place in the popup's variables; the stylesheet fits it to the screen. */
function follow(anchor: Element, popup: HTMLElement): () => void {
  const place = (): void => {
    const { top, bottom, left, right } = anchor.getBoundingClientRect();
    const { clientWidth } = document.documentElement;
    const roomBelow = innerHeight - bottom;
    const isAbove = roomBelow < 240 && top > roomBelow;
    const end = getComputedStyle(anchor).direction === "rtl" ? left : clientWidth - right;
    popup.toggleAttribute("data-above", isAbove);
    popup.style.setProperty("--offset", `${isAbove ? innerHeight - top : bottom}px`);
    popup.style.setProperty("--end", `${end}px`);
  };
  const stopped = new AbortController();
  const options = { capture: true, passive: true, signal: stopped.signal };
  addEventListener("resize", place, options);
  // Scrolling inside a shadow tree is not heard outside it.
  for (const root of [document, anchor.getRootNode()])
    root.addEventListener("scroll", place, options);
  place();
  return () => stopped.abort();
}
