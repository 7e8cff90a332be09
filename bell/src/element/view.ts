import type { Inbox } from "../client/inbox.js";
import type { Icons } from "../panel/icons.js";
import { BellButton, create } from "./button.js";
import type { Emit } from "./events.js";
import type { Strings } from "./strings.js";

/** What the element hands its view at each drawing. */
export interface Scene {
  inbox: Inbox;
  /** Where this user's `Memory` is in `localStorage`. */
  memoryKey: string;
  strings: Strings;
  icons: Icons;
  lang: string;
  emit: Emit;
}

/** The longest that the panel's code waits for an idle moment, after the first count. */
const IDLE_MS = 1000;

let panelCode: typeof import("../panel/index.js") | undefined;

/** One user's bell: the button, and the popover that the panel's code fills once it has loaded. */
export class View {
  readonly frame = create("div", {
    id: "panel",
    class: "panel popup",
    part: "panel",
    popover: "auto",
    role: "dialog",
    tabindex: "-1",
  });
  readonly #button = new BellButton();
  #scene: Scene;
  #isOpen = false;
  #isRemoved = false;
  #hasAskedForPanel = false;

  constructor(root: ShadowRoot, scene: Scene) {
    this.#scene = scene;
    root.append(this.#button.element, this.frame);
    // The browser merges a close and a quick reopening into one `toggle`.
    this.frame.addEventListener("beforetoggle", () => this.#setOpen(false));
    this.frame.addEventListener("toggle", ({ newState }) => this.#setOpen(newState === "open"));
    for (const sign of ["pointerenter", "focus"]) {
      this.#button.element.addEventListener(sign, this.#loadPanel);
    }
  }

  draw(scene = this.#scene): void {
    if (this.#isRemoved) return;
    const { inbox, strings } = (this.#scene = scene);
    const { frame } = this;
    this.#button.draw(inbox.state, strings, this.#isOpen);
    frame.setAttribute("aria-label", strings.title);
    panelCode?.draw({ ...scene, frame, button: this.#button.element, isOpen: this.#isOpen });

    if (this.#hasAskedForPanel || inbox.state.unread === undefined) return;
    this.#hasAskedForPanel = true;
    // Safari has no idle callbacks.
    if ("requestIdleCallback" in globalThis)
      requestIdleCallback(this.#loadPanel, { timeout: IDLE_MS });
    else setTimeout(this.#loadPanel, IDLE_MS);
  }

  remove(): void {
    this.#isRemoved = true;
    panelCode?.erase(this.frame);
    this.#button.element.remove();
    this.frame.remove();
    if (this.#isOpen) this.#tell(false);
  }

  #setOpen(isOpen: boolean): void {
    if (isOpen === this.#isOpen || this.#isRemoved) return;
    this.#isOpen = isOpen;
    const { inbox } = this.#scene;
    if (isOpen) {
      this.#loadPanel();
      void inbox.open();
      // A row's menu leaves out the mutes that exist.
      void inbox.loadPreferences();
    } else {
      // The browser gives the focus back only if it is still in the popover.
      if (this.frame.matches(":focus-within")) this.#button.element.focus();
      inbox.close();
    }
    this.draw();
    this.#tell(isOpen);
  }

  /** Later, since a listener may toggle the popover, which is in the middle of toggling. */
  #tell(open: boolean): void {
    queueMicrotask(() => this.#scene.emit("notify-toggle", { open }));
  }

  readonly #loadPanel = (): void => {
    if (this.#isRemoved) return;
    import("../panel/index.js").then(
      (code) => {
        panelCode = code;
        delete this.frame.dataset.failure;
        this.draw();
      },
      (error: unknown) => {
        const { strings, emit } = this.#scene;
        this.frame.dataset.failure = strings.noPanel;
        emit("notify-error", { kind: "offline", error: error as Error });
      },
    );
  };
}
