import { useLayoutEffect } from "preact/hooks";
import { rememberFocus } from "./focus.js";
import type { SlipGuard } from "./slips.js";

/** For a view that redraws unasked: keeps the focus, and guards against clicks on what has moved. */
export function useSteady(frame: HTMLElement, guard: SlipGuard): void {
  useLayoutEffect(rememberFocus(frame));
  useLayoutEffect(guard.rememberLayout());
}
