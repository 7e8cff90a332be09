import { Principal } from "@icp-sdk/core/principal";
import type * as wire from "../generated/notify.did.js";
import type { Change } from "./changes.js";
import { isSafeLink } from "./links.js";
import type { Page } from "./listing.js";
import type { Content, Earlier, Filter, Mute, Preferences, Row } from "./model.js";
import { Refusal } from "./problems.js";
import type { Transport } from "./transport.js";

/** Equal ends mean no quiet hours, whereas sending none would bring back the operator's default. */
const NO_QUIET_HOURS = { start: "00:00", end: "00:00", zone: "UTC" };
/** Longer than a reload or a short drop of the network. */
const PROMPT_MS = 60_000;

export async function readPage(
  transport: Transport,
  outdated: AbortSignal,
  filter: Filter,
  limit: number,
  cursor?: bigint,
): Promise<Page> {
  const { rows, next, ...counts } = await transport.query(outdated, "page", {
    cursor: optional(cursor),
    limit: [limit],
    unread_only: [filter === "unread"],
  });
  return { rows: rows.map(toRow), next: next[0], ...counts };
}

export async function readEarlier(
  transport: Transport,
  outdated: AbortSignal,
  id: bigint,
): Promise<Earlier[]> {
  const texts = await transport.query(outdated, "earlier", id);
  return texts.map((text) => ({
    ...toContent(text),
    actor: text.actor[0]?.toText(),
    at: toDate(text.at),
  }));
}

export async function readPreferences(
  transport: Transport,
  outdated: AbortSignal,
): Promise<Preferences> {
  const { quiet_hours, mutes } = await transport.query(outdated, "preferences");
  return {
    quietHours: quiet_hours.find(({ start, end }) => start !== end),
    mutes: mutes.map(({ producer, kind, subject_ref, actor }) => ({
      producer: producer[0],
      kind: kind[0],
      subject: subject_ref[0],
      actor: actor[0]?.toText(),
    })),
  };
}

export async function sendChange(transport: Transport, change: Change): Promise<void> {
  const reply = await call(transport, change);
  if ("Err" in reply) throw new Refusal(describe(reply.Err));
}

function call(transport: Transport, change: Change): Promise<wire.Change | wire.Done> {
  switch (change.action) {
    case "markRead":
      return transport.update("mark_read", BigUint64Array.of(change.id), [change.seenUpTo]);
    case "markAllRead":
      return transport.update("mark_all_read", [change.seenUpTo]);
    case "dismiss":
      return transport.update("dismiss", BigUint64Array.of(change.id), [change.seenUpTo]);
    case "clearRead":
      // Sent late, `clear_read` would also delete what has been read since, on any device.
      return Math.abs(Date.now() - change.at) < PROMPT_MS
        ? transport.update("clear_read")
        : transport.update("dismiss", BigUint64Array.from(change.ids), []);
    case "mute":
    case "unmute":
      return transport.update(change.action, fromMute(change.mute));
    case "setQuietHours":
      return transport.update("set_quiet_hours", [change.quietHours ?? NO_QUIET_HOURS]);
  }
}

function describe(error: wire.Error): string {
  if ("Invalid" in error) return `${error.Invalid.field}: ${error.Invalid.reason}`;
  if ("AtCapacity" in error) return error.AtCapacity.what;
  if ("Unauthorized" in error) return error.Unauthorized.reason;
  return "Other" in error ? error.Other.message : "rate limited";
}

function toContent({
  kind,
  title,
  body,
  link,
  level,
  data,
}: wire.Notification | wire.Earlier): Content {
  return {
    kind,
    title,
    body: body[0],
    link: link.find(isSafeLink),
    level: "Urgent" in level ? "urgent" : "Low" in level ? "low" : "normal",
    data,
  };
}

function toRow(row: wire.Notification): Row {
  return {
    ...toContent(row),
    id: row.id,
    version: row.created_at,
    producer: row.producer,
    subject: row.subject_ref[0],
    actors: row.actors.map((actor) => actor.toText()),
    actorCount: row.actor_count,
    count: row.count,
    earlier: row.earlier,
    mixed: row.mixed,
    firstAt: toDate(row.first_at),
    createdAt: toDate(row.created_at),
    read: row.read_at.length > 0,
  };
}

function fromMute({ producer, kind, subject, actor }: Mute): wire.Mute {
  return {
    producer: optional(producer),
    kind: optional(kind),
    subject_ref: optional(subject),
    actor: actor === undefined ? [] : [Principal.fromText(actor)],
  };
}

function toDate(nanoseconds: bigint): Date {
  return new Date(Number(nanoseconds / 1_000_000n));
}

function optional<T>(value: T | undefined): [] | [T] {
  return value === undefined ? [] : [value];
}
