import { AgentError, type HttpAgent } from "@icp-sdk/core/agent";
import type { Principal } from "@icp-sdk/core/principal";

/** The network refuses requests from a clock that is further off, so agent-js's is this close. */
const MAX_DRIFT_MS = 5 * 60_000;
/** A second try can still share agent-js's request for the subnet's keys, signed before the sync. */
const SYNCS_PER_CALL = 2;
/** By their words, since one of these errors has no code of its own. */
const WRONG_CLOCK = /Invalid request expiry|Certificate is (stale|signed more than|still too far)/i;

/** The network's time. The device's own may be wrong, and may be changed at any moment. */
export class Clock {
  readonly #agent: HttpAgent;
  readonly #canister: Principal;
  /** What the last reply's time added to the device's. */
  #offset = 0;

  constructor(agent: HttpAgent, canister: Principal) {
    this.#agent = agent;
    this.#canister = canister;
  }

  /** In milliseconds since 1970. */
  now(): number {
    const certified = this.#agent.getTimeDiffMsecs();
    // A reply's time is finer than a sync, which a small error never causes, but is one node's word.
    const isCredible = Math.abs(this.#offset - certified) < MAX_DRIFT_MS;
    return Date.now() + (isCredible ? this.#offset : certified);
  }

  /** Takes the time of a reply that has just come, in nanoseconds. */
  observe(time: bigint): void {
    this.#offset = Number(time / 1_000_000n) - Date.now();
  }

  /** Asks the network for its certified time, and returns that in nanoseconds. */
  async sync(): Promise<bigint> {
    // Version 6 of agent-js still takes a principal here, and version 5 takes nothing else.
    await this.#agent.syncTime(this.#canister as never);
    this.#offset = this.#agent.getTimeDiffMsecs();
    return BigInt(Date.now() + this.#offset) * 1_000_000n;
  }

  /** Makes the call again, after a sync, if it fails over the time. agent-js syncs only once. */
  async inTime<T>(call: () => Promise<T>): Promise<T> {
    for (let syncs = 0; ; syncs++) {
      try {
        return await call();
      } catch (error) {
        const isWrong = error instanceof AgentError && WRONG_CLOCK.test(error.message);
        if (!isWrong || syncs === SYNCS_PER_CALL) throw error;
        await this.sync();
      }
    }
  }
}
