import { randomBytes } from "node:crypto";
import { Actor, HttpAgent, type Identity } from "@icp-sdk/core/agent";
import { Ed25519KeyIdentity } from "@icp-sdk/core/identity";
import type { Principal } from "@icp-sdk/core/principal";
import { idlFactory, type _SERVICE, type Event } from "../../build/generated/notify.did.js";
import { producerIdentity } from "./producer-identity.js";

export interface Replica {
  host: string;
  canisterId: string;
}

export interface Sample {
  title: string;
  kind?: string;
  /** The title, if absent: rows coalesce only when a test means them to. */
  subject?: string;
  body?: string;
  tallyBody?: string;
  link?: string;
  level?: "Low" | "Normal" | "Urgent";
  actor?: Principal;
}

/** "Row 1" to "Row N", oldest first. */
export function numbered(count: number): Sample[] {
  return Array.from({ length: count }, (_, index) => ({ title: `Row ${index + 1}` }));
}

/** Someone new, and the canister's side of their inbox, reached without the bell. */
export class User {
  readonly key = [...randomBytes(32)];
  readonly identity = Ed25519KeyIdentity.generate(Uint8Array.from(this.key));
  readonly principal = this.identity.getPrincipal();
  readonly canister: _SERVICE;
  readonly #producer: _SERVICE;

  constructor(replica: Replica) {
    this.canister = connect(replica, this.identity);
    this.#producer = connect(replica, producerIdentity);
  }

  /** Returns the name of each event's outcome. */
  async receive(...samples: Sample[]): Promise<string[]> {
    const items = samples.map((sample) => ({ recipient: this.principal, event: toEvent(sample) }));
    const results = unwrap(await this.#producer.append_batch(items));
    return results.flatMap((result) => Object.keys(unwrap(result).outcome));
  }

  readonly rows = async () =>
    (await this.canister.page({ cursor: [], limit: [100], unread_only: [] })).rows;

  readonly titles = async () => (await this.rows()).map((row) => row.title);

  readonly unread = () => this.canister.unread_count();

  readonly preferences = () => this.canister.preferences();
}

function connect({ host, canisterId }: Replica, identity: Identity): _SERVICE {
  // The bell's own agent checks every signature. Checking these too would only take time.
  const agent = HttpAgent.createSync({
    host,
    identity,
    shouldFetchRootKey: true,
    verifyQuerySignatures: false,
  });
  return Actor.createActor(idlFactory, { agent, canisterId, blsVerify: () => true });
}

function toEvent(sample: Sample): Event {
  const optional = <T>(value?: T): [] | [T] => (value === undefined ? [] : [value]);
  return {
    kind: sample.kind ?? "note",
    subject_ref: [sample.subject ?? sample.title.slice(0, 40)],
    title: sample.title,
    body: optional(sample.body),
    tally_body: optional(sample.tallyBody),
    link: optional(sample.link),
    level: optional(sample.level && { [sample.level]: null }) as Event["level"],
    actor: optional(sample.actor),
    data: [],
    expires_at: [],
    idempotency_key: [],
  };
}

function unwrap<T>(result: { Ok: T } | { Err: unknown }): T {
  if ("Err" in result) throw new Error(`notify refused: ${JSON.stringify(result.Err)}`);
  return result.Ok;
}
