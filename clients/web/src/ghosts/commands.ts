import type { JsonObject } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { invalidArgument, resourceExhausted } from "../errors.js";
import type { CommandOutcome } from "../gen/tactus/v1/play_service_pb.js";
import { encodeRequest, MAX_REQUEST_BYTES, type Request } from "../net/play_socket.js";

const MAX_OPEN_COMMANDS = 128;
/** Leaves room for the rest of a request. */
const MAX_FIELD_BYTES = MAX_REQUEST_BYTES - 256;

/** A copy, since the caller's can change before it is sent. What would end the stream unread is refused here. */
export function sendable(what: string, fields: JsonObject): JsonObject {
  const copy = JSON.parse(
    JSON.stringify(fields, (name, value) => {
      if (typeof value === "number" && !Number.isFinite(value))
        throw invalidArgument(`${what} has ${value} at "${name}"`);
      return typeof value === "bigint" ? String(value) : value;
    }),
  );
  const { length } = encodeRequest({ message: { case: "input", value: { fields: copy } } });
  if (length > MAX_FIELD_BYTES)
    throw invalidArgument(`${what} can have at most ${MAX_FIELD_BYTES} bytes, not ${length}`);
  return copy;
}

interface OpenCommand {
  readonly value: {
    readonly sequence: bigint;
    tick: bigint;
    readonly type: string;
    readonly fields: JsonObject;
  };
  resolve(): void;
  reject(cause: ConnectError): void;
}

/** The commands that wait for their outcomes. Each is sent on every stream until it has one. */
export class Commands {
  readonly #open: OpenCommand[] = [];
  /** How many of them this stream has carried. */
  #sent = 0;
  #lastSequence = 0n;
  #lastSent = 0n;
  #debtUntilMs = 0;

  /** The highest sequence that any stream has carried. */
  get lastSent(): bigint {
    return this.#lastSent;
  }

  add(type: string, fields: JsonObject, tick: number): Promise<void> {
    if (this.#open.length === MAX_OPEN_COMMANDS) {
      throw resourceExhausted(`${MAX_OPEN_COMMANDS} commands are waiting for their outcomes`);
    }
    const value = {
      type,
      fields: sendable(type, fields),
      tick: BigInt(tick),
      sequence: ++this.#lastSequence,
    };
    return new Promise((resolve, reject) => this.#open.push({ value, resolve, reject }));
  }

  startStream(): void {
    this.#sent = 0;
  }

  /** The seat has applied those up to this one. */
  continueFrom(sequence: bigint): void {
    if (sequence > this.#lastSequence) this.#lastSequence = sequence;
  }

  /** In a new epoch their ticks mean nothing. */
  forgetTicks(): void {
    for (const { value } of this.#open) value.tick = 0n;
  }

  /** They get a quarter of the rate, and all that can be open may go at once. Gives when the next can go. */
  addOutgoing(requests: Request[], nowMs: number, messagesPerSecond: number, hurry: boolean): number {
    const costMs = 4000 / Math.max(messagesPerSecond, 1);
    this.#debtUntilMs = Math.max(this.#debtUntilMs, nowMs);
    for (; this.#sent < this.#open.length; this.#sent++) {
      if (!hurry && this.#debtUntilMs - nowMs > costMs * MAX_OPEN_COMMANDS) return nowMs + costMs;
      this.#debtUntilMs += costMs;
      const { value } = this.#open[this.#sent];
      if (value.sequence > this.#lastSent) this.#lastSent = value.sequence;
      requests.push({ message: { case: "command", value } });
    }
    return Number.POSITIVE_INFINITY;
  }

  settle({ sequence, code, message }: CommandOutcome): void {
    const index = this.#open.findIndex(({ value }) => value.sequence === sequence);
    // One that was sent on an earlier stream will be answered again.
    if (index < 0 || index >= this.#sent) return;
    const [command] = this.#open.splice(index, 1);
    this.#sent--;
    if (code === 0) command.resolve();
    else command.reject(new ConnectError(message, code in Code ? code : Code.Unknown));
  }

  abandon(cause: ConnectError): void {
    for (const { value, reject } of this.#open.splice(0)) {
      reject(
        new ConnectError(`${value.type} may or may not have been applied: ${cause.rawMessage}`, cause.code),
      );
    }
    this.#sent = 0;
  }
}
