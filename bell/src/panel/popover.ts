// Native popovers beside their buttons. The browser puts one above the page, whatever clips the top
// bar, and closes it on Escape or a click elsewhere.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Menu {
  isOpen: boolean;
  close: () => void;
  trigger: { ref: RefObject<HTMLButtonElement | null>; popovertarget: string };
  popup: {
    ref: RefObject<HTMLDivElement | null>;
    id: string;
    popover: "auto";
    onBeforeToggle: () => void;
    onToggle: (event: ToggleEvent) => void;
  };
}

export function useMenu(id: string): Menu {
  const [isOpen, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);
  const popup = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!isOpen || !trigger.current || !popup.current) return;
    const stop = attach(trigger.current, popup.current);
    popup.current.querySelector("button")?.focus();
    return stop;
  }, [isOpen]);

  return {
    isOpen,
    close: () => void popup.current?.togglePopover(false),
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
    },
  };
}

/**
 * Keeps an open popup beside its button, and closes it once the focus has left both. Returns the
 * function that stops.
 */
export function attach(button: HTMLElement, popup: HTMLElement): () => void {
  const stopped = new AbortController();
  const closeIfLeft = ({ relatedTarget: to }: FocusEvent): void => {
    if (to instanceof Element && to !== button && !holds(popup, to)) popup.togglePopover(false);
  };
  for (const from of [button, popup]) {
    from.addEventListener("focusout", closeIfLeft, { signal: stopped.signal });
  }
  follow(button, popup, stopped.signal);
  return () => stopped.abort();
}

function holds(popup: Element, element: Element): boolean {
  return popup.contains(element.closest("[slot]")?.assignedSlot ?? element);
}

/** Keeps the anchor's place in the popup's variables; the stylesheet fits it to the screen. */
function follow(anchor: Element, popup: HTMLElement, stopped: AbortSignal): void {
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
  const options = { capture: true, passive: true, signal: stopped };
  addEventListener("resize", place, options);
  // Scrolling inside a shadow tree is not heard outside it.
  for (const root of [document, anchor.getRootNode()])
    root.addEventListener("scroll", place, options);
  place();
}
