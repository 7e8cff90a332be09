// Where the panel's `Memory` is stored, and when it is erased. It holds rows' titles, which the next
// person at this browser must not find.

import { keysUnder, save } from "../client/storage.js";

export function memoryKey(canisterId: string, principal: string): string {
  return `notify-settings:${canisterId}:${principal}`;
}

/** Erases what is remembered of this canister's users, except the one who is signed in. */
export function forgetUsers(canisterId: string, signedIn = ""): void {
  for (const key of keysUnder(memoryKey(canisterId, ""))) {
    if (key !== memoryKey(canisterId, signedIn)) save(key);
  }
}
