import { Cbor } from "@icp-sdk/core/agent";
import { IDL } from "@icp-sdk/core/candid";
import type { BrowserContext, Route } from "@playwright/test";
import { idlFactory } from "../../build/generated/notify.did.js";

type Fault = (route: Route) => Promise<void>;

interface Envelope {
  content: { method_name?: string; arg: Uint8Array };
}

const methods = idlFactory({ IDL }).fieldsAsObject();

/** Sits between the browser and the replica: records the canister calls, and injects faults. */
export class Network {
  readonly calls: { method: string; args: unknown[] }[] = [];
  readonly #faults = new Map<string, Fault>();

  static async watch(context: BrowserContext, host: string): Promise<Network> {
    const network = new Network();
    await context.route(`${host}/**`, (route) => network.#handle(route));
    return network;
  }

  /** The methods called since this was last asked. */
  take(): string[] {
    return this.calls.splice(0).map(({ method }) => method);
  }

  argsOf(method: string): unknown[][] {
    return this.calls.filter((call) => call.method === method).map(({ args }) => args);
  }

  /** Each of these lasts until `heal`. */
  inject(method: string, fault: Fault): void {
    this.#faults.set(method, fault);
  }

  drop(method: string): void {
    this.inject(method, (route) => route.abort());
  }

  failWith503(method: string): void {
    this.inject(method, (route) => route.fulfill({ status: 503, body: "unavailable" }));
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
    const verdict = deferred<"release" | "drop">();
    const finished = deferred<void>();
    this.inject(method, async (route) => {
      this.#faults.delete(method);
      const response = what === "reply" ? await route.fetch() : undefined;
      caught.resolve();
      if ((await verdict.promise) === "drop") await route.abort();
      else await (response ? route.fulfill({ response }) : route.continue());
      finished.resolve();
    });
    const end = (how: "release" | "drop") => () => {
      verdict.resolve(how);
      return finished.promise;
    };
    return { caught: caught.promise, release: end("release"), drop: end("drop") };
  }

  #handle(route: Route): Promise<void> {
    const body = route.request().postDataBuffer();
    const content = body && Cbor.decode<Envelope>(new Uint8Array(body)).content;
    const method = content?.method_name;
    if (!method) return route.continue();
    const args = IDL.decode(methods[method].argTypes, new Uint8Array(content.arg));
    this.calls.push({ method, args });
    return this.#faults.get(method)?.(route) ?? route.continue();
  }
}

function deferred<T>() {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
