import { CONTROLS } from "./focus.js";

/** A double click takes up to this long, and so does stopping a finger that is on its way. */
const REACTION_MS = 500;

interface Place {
  control: Element;
  box: DOMRect;
  /** Of the control's row, which is another thing to click once it has taken another event. */
  version?: string;
}

/** Ignores a click that lands where a different control was a moment ago. */
export class SlipGuard {
  readonly #frame: HTMLElement;
  /** Layouts that have just been replaced. */
  #recent: { places: Place[]; at: number }[] = [];

  constructor(frame: HTMLElement) {
    this.#frame = frame;
  }

  /** Returns the function that stops it. */
  start(): () => void {
    const stopped = new AbortController();
    for (const type of ["click", "auxclick"] as const) {
      this.#frame.addEventListener(type, this.#check, { capture: true, signal: stopped.signal });
    }
    return () => stopped.abort();
  }

  /** Call it before the panel is drawn, and what it returns afterwards. */
  rememberLayout(): () => void {
    const before = [...this.#frame.querySelectorAll(CONTROLS)].map(placeOf);
    return () => {
      const isSame = this.#frame.querySelectorAll(CONTROLS).length === before.length;
      if (!isSame || before.some(hasMoved)) this.#note(before);
    };
  }

  readonly #check = (event: MouseEvent): void => {
    const control = (event.target as Element).closest(CONTROLS);
    // A key's click has no count, and goes to the focus wherever that has moved.
    if (!control || event.detail === 0) return;
    const { clientX: x, clientY: y } = event;
    const now = placeOf(control);
    const isSlip = this.#layouts.some(({ places }) => {
      const aimedAt = places.filter(
        ({ box }) => box.left <= x && x < box.right && box.top <= y && y < box.bottom,
      );
      const isMeant = (it: Place): boolean => it.control === control && it.version === now.version;
      return aimedAt.length > 0 && !aimedAt.some(isMeant);
    });
    if (isSlip) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      // The click itself may take the control away, as it does a menu's item.
      this.#note([now]);
    }
  };

  get #layouts() {
    return this.#recent.filter(({ at }) => performance.now() - at < REACTION_MS);
  }

  #note(places: Place[]): void {
    this.#recent = [...this.#layouts, { places, at: performance.now() }];
  }
}

function placeOf(control: Element): Place {
  const version = control.closest<HTMLElement>(".row")?.dataset.version;
  return { control, box: control.getBoundingClientRect(), version };
}

function hasMoved({ control, box, version }: Place): boolean {
  const now = placeOf(control);
  return now.box.x !== box.x || now.box.y !== box.y || now.version !== version;
}
