import { Code, ConnectError } from "@tactus/client";
import { capitalized } from "../ui/format.ts";

export function codeOf(error: unknown): Code | undefined {
  return error instanceof ConnectError ? error.code : undefined;
}

/** A fetch that gets no answer fails with a TypeError, whose words differ between browsers. */
function isUnanswered(error: unknown): boolean {
  return error instanceof TypeError || (error instanceof ConnectError && error.cause instanceof TypeError);
}

/** Whether the server was out of reach, as against refusing. The same call may pass later. */
export function isOutage(error: unknown): boolean {
  return isUnanswered(error) || codeOf(error) === Code.Unavailable || codeOf(error) === Code.DeadlineExceeded;
}

/** As the server put it. It can quote users' text. */
export function messageOf(error: unknown): string {
  if (isUnanswered(error)) return "the server cannot be reached";
  if (error instanceof ConnectError) return error.rawMessage || Code[error.code];
  return error instanceof Error ? error.message : String(error);
}

export function explain(error: unknown): string {
  return capitalized(messageOf(error));
}
