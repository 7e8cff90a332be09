// The script of the page that the tests drive: the least that an app does with the built package.

import { DelegationChain, DelegationIdentity, Ed25519KeyIdentity } from "@icp-sdk/core/identity";
import { Principal } from "@icp-sdk/core/principal";
import type { NotifyBell } from "notify-bell";

export interface AppConfig {
  key?: number[];
  /** How far ahead the device's clock is. */
  clockErrorMs?: number;
  agentOptions?: NotifyBell["agentOptions"];
}

declare global {
  interface Window {
    appConfig: AppConfig;
    bell: NotifyBell;
    signIn(key?: number[]): void;
    /** Signs the same user in again, through a delegation. */
    delegate(lifeMs: number, target?: string): Promise<void>;
    /** Resolves once the panel has been still for as long as a reader needs to aim. */
    stillness(): Promise<void>;
    /** The next click counts as made after a look at the panel, even if it moves just before. */
    hasAimed?: boolean;
    /** While set, nothing gets signed. */
    stallSigning?: boolean;
    events: [string, unknown][];
  }
}

const AIM_MS = 550;

if (window.appConfig.clockErrorMs !== undefined) {
  const trueNow = Date.now;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [Date.now()]),
  });
  Date.now = () => trueNow() + window.appConfig.clockErrorMs!;
}

window.bell = document.querySelector("notify-bell")!;
window.events = [];
window.signIn = (key) => {
  const identity = key && Ed25519KeyIdentity.generate(Uint8Array.from(key));
  if (identity) {
    const sign = identity.sign.bind(identity);
    identity.sign = (bytes) => (window.stallSigning ? new Promise(() => {}) : sign(bytes));
  }
  window.bell.identity = identity;
};
window.delegate = async (lifeMs, target) => {
  const user = Ed25519KeyIdentity.generate(Uint8Array.from(window.appConfig.key!));
  const session = Ed25519KeyIdentity.generate();
  const expiry = new Date(Date.now() + lifeMs);
  const targets = target ? [Principal.fromText(target)] : undefined;
  const chain = await DelegationChain.create(user, session.getPublicKey(), expiry, { targets });
  window.bell.identity = DelegationIdentity.fromDelegation(session, chain);
};

let stirredAt = -AIM_MS;
const stir = () => (stirredAt = performance.now());
window.stillness = async () => {
  for (let left; (left = stirredAt + AIM_MS - performance.now()) > 0;) {
    await new Promise((resolve) => setTimeout(resolve, left));
  }
};

document.addEventListener("notify-unread", ({ detail }) => {
  window.events.push(["unread", detail.unread]);
});
document.addEventListener("notify-toggle", ({ detail }) => {
  window.events.push(["toggle", detail.open]);
});
document.addEventListener("notify-error", ({ detail }) => {
  window.events.push([
    "error",
    "action" in detail ? `${detail.action} ${detail.kind}` : detail.kind,
  ]);
});

// The properties are set before the element is defined, as with a lazily loaded bell.
window.bell.agentOptions = window.appConfig.agentOptions;
window.signIn(window.appConfig.key);
await import("notify-bell");

const trueTime = performance.now.bind(performance);
let skippedMs = 0;
performance.now = () => trueTime() + skippedMs;
for (const type of ["click", "auxclick"]) {
  const onClick = () => {
    if (window.hasAimed) skippedMs += AIM_MS;
    window.hasAimed = false;
    stir();
  };
  addEventListener(type, onClick, true);
}
new MutationObserver(stir).observe(window.bell.shadowRoot!, {
  subtree: true,
  childList: true,
  attributeFilter: ["data-version"],
});
