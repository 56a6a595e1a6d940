import { Code, ConnectError } from "@connectrpc/connect";
import { errorOf, invalidArgument, resourceExhausted } from "../errors.js";
import { readSchema, type Schema } from "../schema/types.js";
import { type Api, type Pointer, STRUCTS } from "./abi.js";
import { Memory } from "./memory.js";
import { wasiImports } from "./wasi.js";

const PREFIX = "tactus_";
/** Room for any struct that a call fills, in a newer module too. */
const OUT_BYTES = 4 * STRUCTS.stats.sizeof;
const encoder = new TextEncoder();

type Export = (...args: unknown[]) => number;

/** One instance of a game's module, which all of that game's clients share. */
export class Core {
  /** Each throws `failure` from a trap on. */
  readonly api: Api;
  readonly memory: Memory;
  /** Where a call can put its answer. Read it before the next. */
  readonly out: Pointer;
  /** Set by a trap, after which the memory cannot be trusted and nothing is called. */
  failure: ConnectError | undefined;
  /** They hear of a trap, once the call that met it has thrown. */
  readonly onFailure = new Set<(cause: ConnectError) => void>();

  readonly #malloc: Export;
  readonly #free: Export;
  readonly #lastLine: () => string | undefined;
  /** The arguments of the next call. */
  readonly #arguments: Pointer[] = [];
  readonly #schemas = new Map<Pointer, Schema>();
  #scratch = { start: 0, size: 0 };

  static async instantiate(module: WebAssembly.Module): Promise<Core> {
    let memory: Memory;
    let lastLine: string | undefined;
    const print = (line: string) => {
      lastLine = line;
      console.error(`tactus.wasm: ${line}`);
    };
    const { exports } = await WebAssembly.instantiate(
      module,
      wasiImports(module, () => memory, print),
    );
    memory = new Memory(exports.memory as WebAssembly.Memory);
    return new Core(exports, memory, () => lastLine);
  }

  private constructor(exports: WebAssembly.Exports, memory: Memory, lastLine: () => string | undefined) {
    this.memory = memory;
    this.#lastLine = lastLine;
    this.#malloc = this.#guard(exports.malloc as Export);
    this.#free = this.#guard(exports.free as Export);
    const functions = Object.entries(exports).filter(([name]) => name.startsWith(PREFIX));
    this.api = Object.fromEntries(
      functions.map(([name, call]) => [name.slice(PREFIX.length), this.#guard(call as Export, true)]),
    ) as unknown as Api;
    this.#guard(exports._initialize as Export)();
    this.out = this.#allocate(OUT_BYTES);
  }

  /** Throws the error that a call's code stands for. */
  check(code: number): void {
    if (code !== 0) throw errorOf(code, this.memory.textFrom(this.api.error_message() >>> 0));
  }

  /** Copies an argument into the module, where it lasts until the next call has returned. */
  text(text: string): Pointer {
    if (text.includes("\0")) throw invalidArgument(`${JSON.stringify(text)} has a NUL character`);
    const room = 3 * text.length;
    const start = this.#argument(room + 1);
    const { bytes } = this.memory;
    bytes[start + encoder.encodeInto(text, bytes.subarray(start, start + room)).written] = 0;
    return start;
  }

  /** As `text`. */
  bytes(bytes: Uint8Array): Pointer {
    const start = this.#argument(bytes.length);
    this.memory.bytes.set(bytes, start);
    return start;
  }

  /** Room for an answer of any size. It lasts until it is asked for again. */
  scratch(size: number): Pointer {
    if (size > this.#scratch.size) {
      const start = this.#allocate(2 * size);
      this.#free(this.#scratch.start);
      this.#scratch = { start, size: 2 * size };
    }
    return this.#scratch.start;
  }

  /** The tactus_schema at this address. */
  schema(at: Pointer): Schema {
    const schema = this.#schemas.get(at) ?? readSchema(this.memory, at);
    this.#schemas.set(at, schema);
    return schema;
  }

  #allocate(size: number): Pointer {
    const start = size < 2 ** 31 ? this.#malloc(Math.max(size, 1)) >>> 0 : 0;
    if (start === 0) throw resourceExhausted(`the game's WebAssembly module has no room for ${size} bytes`);
    return start;
  }

  #argument(size: number): Pointer {
    const start = this.#allocate(size);
    this.#arguments.push(start);
    return start;
  }

  #freeArguments(): void {
    while (this.#arguments.length > 0) this.#free(this.#arguments.pop());
  }

  #guard(call: Export, takesArguments = false): Export {
    return (...args) => {
      if (this.failure) throw this.failure;
      try {
        const result = call(...args);
        if (takesArguments) this.#freeArguments();
        return result;
      } catch (error) {
        // An argument of the wrong type never entered the module.
        throw error instanceof TypeError ? error : (this.failure ?? this.#fail(error));
      }
    };
  }

  #fail(trap: unknown): ConnectError {
    const cause = this.#lastLine() ?? String(trap);
    const failure = new ConnectError(`the game's WebAssembly module has crashed: ${cause}`, Code.Internal);
    failure.cause = trap;
    this.failure = failure;
    queueMicrotask(() => {
      for (const listener of this.onFailure) listener(failure);
    });
    return failure;
  }
}
