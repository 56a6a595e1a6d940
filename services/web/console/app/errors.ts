import { Code, ConnectError } from "@tactus/client";
import { capitalized } from "../ui/format.ts";

export function codeOf(error: unknown): Code | undefined {
  return error instanceof ConnectError ? error.code : undefined;
}

/** As the server put it. It can quote users' text. */
export function messageOf(error: unknown): string {
  // A fetch that gets no answer fails with a TypeError, whose words differ between browsers.
  if (error instanceof TypeError || (error instanceof ConnectError && error.cause instanceof TypeError))
    return "the server cannot be reached";
  if (error instanceof ConnectError) return error.rawMessage || Code[error.code];
  return error instanceof Error ? error.message : String(error);
}

export function explain(error: unknown): string {
  return capitalized(messageOf(error));
}
