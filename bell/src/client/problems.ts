import { AgentError, ErrorKindEnum } from "@icp-sdk/core/agent";
import type { Problem } from "./model.js";

/** The canister answered with one of its typed errors. */
export class Refusal extends Error {}

export function toProblem(thrown: unknown): Problem {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  if (error instanceof Refusal) return { kind: "refused", error };
  const unanswered = error instanceof AgentError && error.kind === ErrorKindEnum.Transport;
  return { kind: unanswered ? "offline" : "error", error };
}
