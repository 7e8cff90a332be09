import { useLayoutEffect, useState } from "preact/hooks";
import type { PanelContext } from "./context.js";

const NOTICE_MS = 8000;
/** A notice that the pointer or the focus is on stays. */
const IN_USE = ".notice:is(:hover, :focus-within)";

/** Word of a change that leaves no mark on the view it was made from. */
export interface Notice {
  text: string;
  hint?: string;
  undo?: {
    run: () => void;
    /** The id of the control that takes the focus afterwards. */
    returnTo: string;
  };
  /** Called once the notice has gone, whatever took it. */
  ended?: () => void;
}

interface Notices {
  notice?: Notice;
  announce: PanelContext["announce"];
  undo: () => void;
}

/** One notice at a time, until its time is up, another comes, or the panel or the page is left. */
export function useNotices(frame: HTMLElement): Notices {
  const [notice, setNotice] = useState<Notice>();
  const remove = (gone: Notice): void => setNotice((it) => (it === gone ? undefined : it));

  useLayoutEffect(() => {
    if (!notice) return;
    const end = (): void => remove(notice);
    const timer = setInterval(() => frame.querySelector(IN_USE) ?? end(), NOTICE_MS);
    // A hidden page may never run again, so what waits for the notice must go now.
    document.addEventListener("visibilitychange", end);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", end);
      notice.ended?.();
    };
  }, [notice, frame]);

  return {
    notice,
    announce: (next, change) => {
      setNotice(next);
      void change?.().then((done) => done || remove(next));
    },
    undo: () => {
      if (!notice?.undo) return;
      const { run, returnTo } = notice.undo;
      run();
      remove(notice);
      // By the next task, what was undone has been drawn again.
      setTimeout(() => (frame.getRootNode() as ShadowRoot).getElementById(returnTo)?.focus());
    },
  };
}
