import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Cbor } from "@icp-sdk/core/agent";
import { IDL } from "@icp-sdk/core/candid";
import { idlFactory } from "../../build/generated/notify.did.js";
import { serve, type Server } from "./serve.js";

/** What mainnet takes. Half passes before the canister has the call, and half after. */
const UPDATE_MS = 2000;

export interface Reply {
  status: number;
  body: Buffer | string;
}

/** `forward` hands the call to the replica. With no reply, the connection is cut. */
type Fault = (forward: () => Promise<Reply>) => Promise<Reply | undefined>;

interface Envelope {
  content: { method_name?: string; arg: Uint8Array };
}

const methods = idlFactory({ IDL }).fieldsAsObject();

/** A gateway in front of the replica: it takes mainnet's time, records calls, and injects faults. */
export class Network {
  readonly calls: { method: string; args: unknown[] }[] = [];
  /** Added to every request. */
  latencyMs = 0;
  readonly #faults = new Map<string, Fault>();
  #server!: Server;

  static async before(replica: string): Promise<Network> {
    const network = new Network();
    network.#server = await serve((request, response) => {
      network.#handle(replica, request, response).catch(() => response.destroy());
    });
    return network;
  }

  get host(): string {
    return this.#server.origin;
  }

  close(): void {
    this.#server.close();
  }

  /** The methods called since this was last asked. */
  take(): string[] {
    return this.calls.splice(0).map(({ method }) => method);
  }

  argsOf(method: string): unknown[][] {
    return this.calls.filter((call) => call.method === method).map(({ args }) => args);
  }

  /** Each of these lasts until `heal`. The method `*` is every request. */
  inject(method: string, fault: Fault): void {
    this.#faults.set(method, fault);
  }

  drop(method: string): void {
    this.inject(method, async () => undefined);
  }

  failWith503(method: string): void {
    this.inject(method, async () => ({ status: 503, body: "unavailable" }));
  }

  /** As a node does when it will not let an update in. */
  reject(method: string, message = "Canister is stopped"): void {
    const rejection = {
      status: "non_replicated_rejection",
      reject_code: 5,
      reject_message: message,
    };
    this.inject(method, async () => ({ status: 200, body: Buffer.from(Cbor.encode(rejection)) }));
  }

  heal(): void {
    this.#faults.clear();
  }

  /**
   * Holds the next call of `method`: its request before the replica has it, or its reply after the
   * replica has answered.
   */
  hold(method: string, what: "request" | "reply") {
    const caught = deferred<void>();
    const verdict = deferred<Fault>();
    const finished = deferred<void>();
    this.inject(method, async (forward) => {
      this.#faults.delete(method);
      const reply = what === "reply" ? await forward() : undefined;
      caught.resolve();
      const fault = await verdict.promise;
      return fault(async () => reply ?? forward()).finally(finished.resolve);
    });
    const end = (fault: Fault) => () => {
      verdict.resolve(fault);
      return finished.promise;
    };
    return {
      caught: caught.promise,
      release: end((forward) => forward()),
      drop: end(async () => undefined),
      refuse: end(async () => ({ status: 400, body: "bad request" })),
    };
  }

  async #handle(replica: string, request: IncomingMessage, response: ServerResponse) {
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Headers", "*");
    // A browser would send a request again, unasked, if a connection that it had reused were cut.
    response.setHeader("Connection", "close");
    if (request.method === "OPTIONS") return void response.writeHead(204).end();

    const body = request.method === "POST" ? new Uint8Array(await buffer(request)) : undefined;
    const oneWay = (this.latencyMs + (request.url!.endsWith("/call") ? UPDATE_MS : 0)) / 2;
    const forward = async (): Promise<Reply> => {
      await sleep(oneWay);
      const headers = { "Content-Type": "application/cbor" };
      const reply = await fetch(new URL(request.url!, replica), {
        method: request.method,
        headers,
        body,
      });
      const bytes = Buffer.from(await reply.arrayBuffer());
      await sleep(oneWay);
      return { status: reply.status, body: bytes };
    };

    const content = body && Cbor.decode<Envelope>(body.slice()).content;
    const method = content?.method_name;
    if (method) {
      const args = IDL.decode(methods[method].argTypes, new Uint8Array(content.arg));
      this.calls.push({ method, args });
    }
    const fault = this.#faults.get(method ?? "*") ?? this.#faults.get("*");
    const reply = await (fault ? fault(forward) : forward());
    if (reply) response.writeHead(reply.status).end(reply.body);
    else response.destroy();
  }
}

function deferred<T>() {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
