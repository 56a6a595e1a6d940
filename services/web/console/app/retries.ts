import type { Services } from "@tactus/client";
import { MarkerService, SaveService, WorldService } from "@tactus/client/api";
import { isOutage } from "./errors.ts";

const RETRY_PAUSES_MS = [250, 1000];
/** For this long, to ask for the same again after an outage is to repeat that call, and not to make another. */
const REPEAT_MS = 60_000;

type Call = (request: object, options?: object) => Promise<unknown>;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Unlike crypto.randomUUID, this works on a page without TLS. */
function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Gives a `request_id` to every call that takes one, and repeats the call if its answer may have been lost. */
export function withSafeRetries(services: Services): Services {
  /** The last change, if we never learned whether it was made. */
  let unsettled: { what: string; requestId: string; until: number } | undefined;

  const retrying =
    (name: string, call: Call): Call =>
    async (request, options) => {
      const what = JSON.stringify([name, request], (_, value) =>
        typeof value === "bigint" ? String(value) : value,
      );
      const repeated =
        unsettled?.what === what && performance.now() < unsettled.until ? unsettled : undefined;
      const requestId = repeated?.requestId ?? newRequestId();
      unsettled = undefined;
      for (let retries = 0; ; retries++) {
        try {
          return await call({ ...request, requestId }, options);
        } catch (error) {
          if (!isOutage(error)) throw error;
          if (retries === RETRY_PAUSES_MS.length) {
            unsettled = { what, requestId, until: performance.now() + REPEAT_MS };
            throw error;
          }
        }
        await sleep(RETRY_PAUSES_MS[retries]);
      }
    };

  const wrap = <Client extends object>(
    client: Client,
    { methods }: typeof WorldService | typeof SaveService | typeof MarkerService,
  ): Client => {
    const calls = client as Record<string, Call>;
    const changes = methods
      .filter(({ methodKind, input }) => methodKind === "unary" && "requestId" in input.field)
      .map(({ localName }) => [localName, retrying(localName, calls[localName])]);
    return { ...client, ...Object.fromEntries(changes) };
  };
  return {
    worlds: wrap(services.worlds, WorldService),
    saves: wrap(services.saves, SaveService),
    markers: wrap(services.markers, MarkerService),
  };
}
