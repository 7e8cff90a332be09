import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { QuietHours } from "../../client/model.js";
import type { Mount } from "../context.js";
import { Memory } from "../memory.js";
import { Dates } from "../time.js";
import { Panel } from "./panel.js";

/** Holds what outlasts an opening. */
export function Root(mount: Mount): VNode | null {
  const { inbox, memoryKey, lang, isOpen } = mount;
  const [draft, setDraft] = useState<QuietHours>();
  const place = useRef({ top: 0, unread: 0 }).current;
  const memory = useMemo(() => new Memory(memoryKey), [memoryKey]);
  const dates = useMemo(() => new Dates(lang), [lang]);
  const lasting = { draft, setDraft, place, memory, dates };
  return isOpen ? <Panel {...mount} {...lasting} state={inbox.state} /> : null;
}
