import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";

/** The demo registers it as the producer "guest". */
export const producerIdentity = Ed25519KeyIdentity.generate(new Uint8Array(32).fill(7));
