import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Row } from "../client/model.js";

/** Whether the stylesheet hides some of a row's text, at this width and in this typeface. */
export function useIsCut(holder: RefObject<HTMLElement | null>, { title, body }: Row): boolean {
  const [isCut, setCut] = useState(false);

  useLayoutEffect(() => {
    const texts = [...(holder.current?.querySelectorAll(".main :is(.title, .body)") ?? [])];
    // A hidden line is far more than the few pixels by which a tall letter overflows its own.
    const measure = (): void => setCut(texts.some((it) => it.scrollHeight > it.clientHeight + 8));
    // Drawing inside the observer's callback would raise an error on the page.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    for (const text of texts) observer.observe(text);
    measure();
    return () => observer.disconnect();
  }, [holder, title, body]);

  // Line breaks show only in the full text.
  return isCut || !!body?.trim().includes("\n");
}
