import { lookupResultToBuffer, type HttpAgent, QueryResponseStatus } from "@icp-sdk/core/agent";
import { IDL, lebDecode, PipeArrayBuffer } from "@icp-sdk/core/candid";
import type { Principal } from "@icp-sdk/core/principal";
import { idlFactory, type _SERVICE } from "../generated/notify.did.js";
import { Clock } from "./clock.js";

type Method = keyof _SERVICE;
type Reply<M extends Method> = Awaited<ReturnType<_SERVICE[M]>>;

/** The pauses before asking again, when a reply comes from a state that is too old. */
const CATCH_UP_MS = [250, 750, 2000];
/** Nodes are seldom this many nanoseconds apart, so the newer time may be the false one. */
const SUSPECT_GAP = 2_000_000_000n;

const methods = idlFactory({ IDL }).fieldsAsObject() as Record<Method, IDL.FuncClass>;

/**
 * Typed calls whose replies never go back in time.
 *
 * A query may be answered by a node that is behind, or be overtaken on its way. Each reply is
 * signed with the time of the state that gave it, so one that is older than a reply already seen
 * is thrown away and asked for again. An `Actor` hides those times, hence the bare agent.
 */
export class Transport {
  readonly clock: Clock;
  readonly #agent: HttpAgent;
  readonly #canister: Principal;
  #time = 0n;

  constructor(agent: HttpAgent, canister: Principal) {
    this.clock = new Clock(agent, canister);
    this.#agent = agent;
    this.#canister = canister;
  }

  /** The time of the newest state seen, in nanoseconds. */
  get time(): bigint {
    return this.#time;
  }

  /** Notes that the state of this time has been seen. False if a newer one already has. */
  advance(time: bigint): boolean {
    if (time < this.#time) return false;
    this.#time = time;
    return true;
  }

  /** Once `outdated` has fired, it rejects in place of asking. */
  async query<M extends Method>(
    outdated: AbortSignal,
    method: M,
    ...args: Parameters<_SERVICE[M]>
  ): Promise<Reply<M>> {
    for (let attempt = 0; ; attempt++) {
      outdated.throwIfAborted();
      const response = await this.clock.inTime(() =>
        this.#agent.query(this.#canister, encode(method, args)),
      );
      if (response.status !== QueryResponseStatus.Replied) throw new Error(response.reject_message);
      const time = response.signatures?.[0]?.timestamp ?? this.#time;
      if (this.advance(time)) {
        this.clock.observe(time);
        return decode(method, response.reply.arg);
      }
      if (attempt === 0 && this.#time - time > SUSPECT_GAP) {
        const now = await this.clock.sync();
        if (now < this.#time) this.#time = now;
      }
      const pause = CATCH_UP_MS[attempt];
      if (pause === undefined) throw new Error(`The replicas that answer ${method} are behind`);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async update<M extends Method>(method: M, ...args: Parameters<_SERVICE[M]>): Promise<Reply<M>> {
    // Version 5 of agent-js has no default for the effective canister.
    const call = { ...encode(method, args), effectiveCanisterId: this.#canister };
    const { certificate, reply } = await this.clock.inTime(() =>
      this.#agent.update(this.#canister, call),
    );
    const time = lookupResultToBuffer(certificate.lookup_path(["time"]));
    this.advance(lebDecode(new PipeArrayBuffer(time)));
    return decode(method, reply);
  }
}

function encode(methodName: Method, args: unknown[]): { methodName: string; arg: Uint8Array } {
  return { methodName, arg: IDL.encode(methods[methodName].argTypes, args) };
}

function decode<M extends Method>(method: M, bytes: Uint8Array): Reply<M> {
  return IDL.decode(methods[method].retTypes, bytes)[0] as Reply<M>;
}
