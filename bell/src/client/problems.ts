import { AgentError, ErrorKindEnum, HttpErrorCode } from "@icp-sdk/core/agent";
import type { Problem } from "./model.js";

/** The canister answered with one of its typed errors. */
export class Refusal extends Error {}

export function toProblem(thrown: unknown): Problem {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  return { kind: kindOf(error), error };
}

/** False if the call may have been made all the same, or could be at another try. */
export function isFinal({ error }: Problem): boolean {
  if (!(error instanceof AgentError)) return true;
  return error.kind === ErrorKindEnum.Reject || isBadRequest(error);
}

/** The network tells these apart in words alone. */
function kindOf(error: Error): Problem["kind"] {
  if (error instanceof Refusal) return "refused";
  if (!(error instanceof AgentError)) return "error";
  const { kind, message } = error;
  if (kind === ErrorKindEnum.Transport) return "offline";
  if (kind === ErrorKindEnum.Reject && message.includes("daily allowance")) return "limited";
  if (!isBadRequest(error) || !/delegation/i.test(message)) return "error";
  return /delegation (has )?expir/i.test(message) ? "expired" : "forbidden";
}

function isBadRequest({ code }: AgentError): boolean {
  return code instanceof HttpErrorCode && code.status < 500 && ![408, 429].includes(code.status);
}
