import { Code, createServices } from "@tactus/client";
import type { Caller } from "@tactus/client/api";
import { codeOf, explain } from "./errors.ts";

export const SERVER_URL = new URL(".", location.href);

/** Asks the server what a token grants. */
export function callerOf(token: string | undefined, signal?: AbortSignal): Promise<Caller> {
  return createServices({ url: SERVER_URL, token }).worlds.getCaller({}, { signal, timeoutMs: 15_000 });
}

/** Whether a page that was opened for one can go on for the other. */
export function isSameCaller(a: Caller, b: Caller): boolean {
  return a.role === b.role && a.world === b.world && a.player === b.player;
}

/** A session's token. While the server refuses it, calls and streams wait for the next. */
export class Credentials {
  /** Why the token no longer does. */
  refusal: string | undefined;
  #token: string | undefined;
  #renewed = Promise.resolve();
  #onRenewed = () => {};

  /** `onRefused` hears that `refusal` is set. */
  constructor(
    token: string | undefined,
    readonly onRefused: (refusal: string) => void,
  ) {
    this.#token = token;
  }

  /** Asks the server who we are, and notes whether it refuses the token. */
  async check(signal?: AbortSignal): Promise<Caller> {
    const token = this.#token;
    try {
      return await callerOf(token, signal);
    } catch (error) {
      if (codeOf(error) === Code.Unauthenticated && token === this.#token && this.refusal === undefined) {
        this.refusal = explain(error);
        this.#renewed = new Promise((resolve) => {
          this.#onRenewed = resolve;
        });
        this.onRefused(this.refusal);
      }
      throw error;
    }
  }

  renew(token: string): void {
    this.#token = token;
    this.refusal = undefined;
    this.#onRenewed();
  }

  /** For the client's `token` option. */
  readonly give = async (refused: boolean): Promise<string | undefined> => {
    // It may have been an earlier token that was refused.
    if (refused && this.refusal === undefined) await this.check().catch(() => {});
    await this.#renewed;
    return this.#token;
  };
}
