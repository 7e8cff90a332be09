// The script of the page that the tests drive: the least that an app does with the built package.

import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";
import type { NotifyBell } from "notify-bell";

export interface AppConfig {
  key?: number[];
  agentOptions: NotifyBell["agentOptions"];
}

declare global {
  interface Window {
    appConfig: AppConfig;
    bell: NotifyBell;
    signIn(key?: number[]): void;
    /** While set, nothing gets signed. */
    stallSigning?: boolean;
    events: [string, unknown][];
  }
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

document.addEventListener("notify-unread", ({ detail }) => {
  window.events.push(["unread", detail.unread]);
});
document.addEventListener("notify-toggle", ({ detail }) => {
  window.events.push(["toggle", detail.open]);
});
document.addEventListener("notify-error", ({ detail }) => {
  window.events.push(["error", "action" in detail ? detail.action : detail.kind]);
});

// The properties are set before the element is defined, as with a lazily loaded bell.
window.bell.agentOptions = window.appConfig.agentOptions;
window.signIn(window.appConfig.key);
await import("notify-bell");
