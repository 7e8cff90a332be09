import type { Identity } from "@icp-sdk/core/agent";
import { Inbox } from "../client/inbox.js";
import type { InboxOptions, InboxState } from "../client/model.js";
import type { Icons } from "../panel/icons.js";
import type { Emit } from "./events.js";
import { keepKeys } from "./keys.js";
import { forgetUsers, memoryKey } from "./remembered.js";
import { adoptStyles } from "./sheets.js";
import { defaultStrings, type Strings } from "./strings.js";
import css from "./styles/index.css";
import { View } from "./view.js";

const PROPERTIES = ["agentOptions", "strings", "icons", "identity"] as const;

/** A server has no `HTMLElement`, and must still be able to import this module. */
const Base = (globalThis.HTMLElement as typeof HTMLElement | undefined) ?? (Object as never);

/** `<notify-bell>`: turns attributes and properties into an `Inbox`, and draws its state. */
export class NotifyBell extends Base {
  static readonly observedAttributes = ["canister-id", "host", "page-size", "lang"];

  readonly #root = this.attachShadow({ mode: "open" });
  #identity: Identity | null = null;
  #agentOptions?: InboxOptions["agentOptions"];
  #strings = defaultStrings;
  #icons: Icons = {};
  #view?: View;
  #inbox?: Inbox;
  #reported: Partial<InboxState> = {};

  constructor() {
    super();
    adoptStyles(this.#root, css);
    keepKeys(this.#root, () => this.open);

    // A property that was set before the element was defined hides its accessor.
    for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  /** Whose inbox to show. With `null` or the anonymous identity the bell draws nothing. */
  get identity(): Identity | null {
    return this.#identity;
  }

  set identity(identity: Identity | null | undefined) {
    if (isUser(this.#identity) && !isUser(identity)) forgetUsers(this.#canisterId);
    this.#identity = identity ?? null;
    if (this.#inbox) this.#inbox.setIdentity(identity);
    else this.#restart();
  }

  get agentOptions(): InboxOptions["agentOptions"] {
    return this.#agentOptions;
  }

  set agentOptions(options: InboxOptions["agentOptions"]) {
    const before: Record<string, unknown> = this.#agentOptions ?? {};
    const after: Record<string, unknown> = options ?? {};
    this.#agentOptions = options;
    // A framework sets an equal object literal again at each render.
    const keys = Object.keys({ ...before, ...after });
    if (keys.some((key) => before[key] !== after[key])) this.#restart();
  }

  get strings(): Strings {
    return this.#strings;
  }

  /** Those that are left out stay in English. */
  set strings(strings: Partial<Strings> | undefined) {
    this.#strings = { ...defaultStrings, ...strings };
    this.#draw();
  }

  get icons(): Icons {
    return this.#icons;
  }

  set icons(icons: Icons | undefined) {
    this.#icons = icons ?? {};
    this.#draw();
  }

  get open(): boolean {
    return !!this.#view?.frame.matches(":popover-open");
  }

  set open(open: boolean) {
    this.#view?.frame.togglePopover(open);
  }

  /** Reads now. Call it when the app knows that something was just sent. */
  async refresh(): Promise<void> {
    await this.#inbox?.refresh();
  }

  connectedCallback(): void {
    this.#restart();
  }

  disconnectedCallback(): void {
    this.#restart();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (name === "lang") this.#draw();
    else if (before !== after) this.#restart();
  }

  get #canisterId(): string {
    return this.getAttribute("canister-id") ?? "";
  }

  #restart(): void {
    this.#inbox?.setIdentity(null);
    this.#inbox = undefined;
    // The app may be in the middle of setting the rest.
    queueMicrotask(() => this.#start());
  }

  #start(): void {
    if (this.#inbox || !this.isConnected || !this.#identity) return;
    const canisterId = this.#canisterId;
    if (!canisterId) return console.warn("<notify-bell> has an identity, but no canister-id");
    const pageSize = this.getAttribute("page-size");
    const host = this.getAttribute("host")?.trim();
    this.#inbox = new Inbox({
      canisterId,
      host: host === "" ? undefined : host,
      pageSize: pageSize ? Number(pageSize) : undefined,
      agentOptions: this.#agentOptions,
    });
    this.#inbox.subscribe((state) => {
      this.#draw();
      this.#report(state);
    });
    this.#inbox.setIdentity(this.#identity);
  }

  #draw(): void {
    const inbox = this.#inbox;
    if (!inbox?.state.principal) {
      this.#view?.remove();
      this.#view = undefined;
      return;
    }
    // The last user may have left without signing out.
    if (!this.#view) forgetUsers(this.#canisterId, inbox.state.principal);
    const scene = {
      inbox,
      memoryKey: memoryKey(this.#canisterId, inbox.state.principal),
      strings: this.#strings,
      icons: this.#icons,
      lang: this.closest("[lang]")?.getAttribute("lang") ?? document.documentElement.lang,
      emit: this.#emit,
    };
    (this.#view ??= new View(this.#root, scene)).draw(scene);
  }

  #report(state: InboxState): void {
    const before = this.#reported;
    const { unread = 0, problem, failures } = (this.#reported = state);
    if (unread !== (before.unread ?? 0)) this.#emit("notify-unread", { unread });
    if (problem && problem !== before.problem) this.#emit("notify-error", problem);
    for (const failure of failures) {
      if (!before.failures?.includes(failure)) this.#emit("notify-error", failure);
    }
  }

  readonly #emit: Emit = (name, detail) =>
    this.dispatchEvent(
      new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true }),
    );
}

function isUser(identity: Identity | null | undefined): boolean {
  return !!identity && !identity.getPrincipal().isAnonymous();
}
