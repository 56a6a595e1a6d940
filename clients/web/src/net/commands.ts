import { ConnectError } from "@connectrpc/connect";
import { type Pointer, STRUCTS } from "../core/abi.js";
import type { Handle } from "../core/handle.js";
import { errorOf, resourceExhausted } from "../errors.js";

/** As many as the core keeps open. */
const MAX_WAITING = 128;

export interface Command {
  readonly type: string;
  /** Gives it to the core, which writes its sequence where this is told. */
  call(handle: Handle, sequence: Pointer): number;
  resolve(): void;
  reject(cause: unknown): void;
}

/** A client's commands that have no outcome yet. */
export class OpenCommands {
  /** Those that the core has, by sequence. */
  readonly #given = new Map<bigint, Command>();
  /** Those of them that it was given while it had no stream, and has had none since. */
  readonly #unsent = new Set<Command>();
  /** Those that wait for another core. */
  readonly #waiting: Command[] = [];

  /** It rejects the command if the core refuses it. */
  give(handle: Handle, command: Command, connected: boolean): void {
    const { core } = handle;
    try {
      core.check(command.call(handle, core.out));
    } catch (error) {
      command.reject(error);
      return;
    }
    this.#given.set(core.memory.uint64(core.out), command);
    if (!connected) this.#unsent.add(command);
  }

  /** Keeps a command for `resume`. */
  hold(command: Command): void {
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push(command);
    else command.reject(resourceExhausted(`${MAX_WAITING} commands are waiting for their outcomes`));
  }

  onConnected(): void {
    this.#unsent.clear();
  }

  /** Settles those whose outcomes have come. */
  settle({ core, id }: Handle): void {
    const [{ api, memory, out }, { outcome }] = [core, STRUCTS];
    while (this.#given.size > 0 && api.take_outcome(id, out) === 0) {
      const [sequence, code] = [memory.uint64(out + outcome.sequence), memory.int32(out + outcome.code)];
      if (sequence === 0n) return;
      const command = this.#given.get(sequence);
      this.#given.delete(sequence);
      if (code === 0) command?.resolve();
      else command?.reject(errorOf(code, memory.text(out + outcome.message)));
    }
  }

  /** The core has ended. Another can have the commands that never left, but the rest could be applied twice. */
  suspend(cause: ConnectError): void {
    for (const command of this.#given.values()) {
      if (this.#unsent.has(command)) this.#waiting.push(command);
      else command.reject(unknownFate(command, cause));
    }
    this.#given.clear();
    this.#unsent.clear();
  }

  resume(handle: Handle): void {
    for (const command of this.#waiting.splice(0)) this.give(handle, command, true);
  }

  /** The client has ended. */
  end(cause: ConnectError): void {
    this.suspend(cause);
    for (const command of this.#waiting.splice(0)) command.reject(unknownFate(command, cause));
  }
}

function unknownFate({ type }: Command, cause: ConnectError): ConnectError {
  return new ConnectError(`${type} may or may not have been applied: ${cause.rawMessage}`, cause.code);
}
