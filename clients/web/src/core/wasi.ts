// The little of WASI that the core needs. It is the same in browsers and in Node.js.
import type { Pointer } from "./abi.js";
import type { Memory } from "./memory.js";

const [SUCCESS, BAD_FILE, NOT_SUPPORTED] = [0, 8, 52];
/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM_BYTES = 65_536;
const MAX_LINE_LENGTH = 4096;

/** `onLine` hears each line that the module prints. */
export function wasiImports(
  module: WebAssembly.Module,
  memory: () => Memory,
  onLine: (line: string) => void,
): WebAssembly.Imports {
  const utf8 = new TextDecoder();
  let unfinished = "";
  const functions: WebAssembly.ModuleImports = {
    random_get(at: Pointer, size: number) {
      const bytes = memory().bytes.subarray(at >>> 0, (at >>> 0) + size);
      for (let i = 0; i < size; i += MAX_RANDOM_BYTES)
        crypto.getRandomValues(bytes.subarray(i, i + MAX_RANDOM_BYTES));
      return SUCCESS;
    },
    clock_time_get(_clock: number, _precision: bigint, nanoseconds: Pointer) {
      memory().view.setBigUint64(nanoseconds >>> 0, BigInt(Math.round(performance.now() * 1e6)), true);
      return SUCCESS;
    },
    fd_write(_file: number, pieces: Pointer, count: number, written: Pointer) {
      let size = 0;
      for (let i = 0, at = pieces >>> 0; i < count; i++, at += 8) {
        const bytes = memory().copy(at, at + 4);
        unfinished += utf8.decode(bytes, { stream: true });
        size += bytes.length;
      }
      const lines = unfinished.split("\n");
      unfinished = (lines.pop() ?? "").slice(0, MAX_LINE_LENGTH);
      for (const line of lines) onLine(line);
      memory().view.setUint32(written >>> 0, size, true);
      return SUCCESS;
    },
    environ_sizes_get(count: Pointer, size: Pointer) {
      for (const at of [count, size]) memory().view.setUint32(at >>> 0, 0, true);
      return SUCCESS;
    },
    environ_get: () => SUCCESS,
    proc_exit(status: number) {
      throw new WebAssembly.RuntimeError(`exit status ${status}`);
    },
  };
  // The C library links more than it calls, and a game's rules can link more still.
  for (const { name } of WebAssembly.Module.imports(module))
    functions[name] ??= () => (name.startsWith("fd_") ? BAD_FILE : NOT_SUPPORTED);
  return { wasi_snapshot_preview1: functions };
}
