// Gets a game's module, and keeps one instance of it.
import { Code, ConnectError } from "@connectrpc/connect";
import { failedPrecondition, unavailable } from "../errors.js";
import { baseUrl, type ServerOptions } from "../server.js";
import { Core } from "./core.js";

/** Past this many, the one that was used longest ago is compiled again if it is needed. */
const MAX_MODULES = 8;
const NEEDED_EXPORTS = ["memory", "malloc", "free", "_initialize", "tactus_connect_hosted"];
/** A browser revalidates by itself, and would need the server's leave to send If-None-Match to another origin. */
const hasHttpCache = "location" in globalThis && !("process" in globalThis);

interface Compiled {
  readonly bytes: Uint8Array;
  readonly module: Promise<WebAssembly.Module>;
  /** Where it last came from, and the tag that it had there. */
  origin?: { url: string; tag: string };
}

/** The last is the one that was used last. */
let compiled: Compiled[] = [];
const cores = new WeakMap<WebAssembly.Module, Promise<Core>>();
let newest: Core | undefined;
const snapshotCores = new WeakMap<Uint8Array, Core>();

/** The module that the options name, or else the one that the server has now. */
export async function loadCore(options: ServerOptions, signal?: AbortSignal): Promise<Core> {
  const source = options.module ?? `${baseUrl(options.url)}/tactus.wasm`;
  let entry: Compiled;
  if (typeof source === "string" || source instanceof URL)
    entry = await download(String(source), options, signal);
  else if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) entry = compile(copyOf(source));
  else return coreOf(source);
  compiled = [...compiled.filter((other) => other !== entry), entry].slice(-MAX_MODULES);
  return coreOf(await entry.module);
}

/**
 * Loads a server's module ahead of its first use. `GhostWorld.fromSnapshot` needs that for bytes that did not come from
 * this program's own `getPastSnapshot`.
 */
export async function loadModule(options: ServerOptions): Promise<void> {
  await loadCore(options);
}

/** Notes which game a snapshot's schema is of. */
export function rememberSnapshot(schema: Uint8Array, core: Core): void {
  snapshotCores.set(schema, core);
}

export function coreOfSnapshot(schema: Uint8Array): Core {
  const own = snapshotCores.get(schema);
  const core = own && !own.failure ? own : newest;
  if (core) return core;
  throw failedPrecondition("no game's module is loaded: await loadModule({ url }) first");
}

async function download(url: string, options: ServerOptions, signal?: AbortSignal): Promise<Compiled> {
  const known = hasHttpCache ? undefined : compiled.find(({ origin }) => origin?.url === url);
  const headers: HeadersInit = known?.origin ? { "If-None-Match": known.origin.tag } : {};
  const { fetch = globalThis.fetch } = options;
  let response: Response;
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    response = await fetch(url, { cache: "no-cache", headers, signal: signal ?? null });
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    // A page is not told why a request failed.
    throw Object.assign(
      unavailable(`${url} cannot be reached, or refuses this origin; see the options fetch and module`),
      { cause },
    );
  }
  if (response.status === 304 && known) return known;
  if (!response.ok) throw refusal(url, response.status, bytes);
  const entry = compile(bytes);
  const tag = response.headers.get("ETag");
  if (known) known.origin = undefined;
  entry.origin = tag === null ? undefined : { url, tag };
  return entry;
}

function refusal(url: string, status: number, body: Uint8Array): ConnectError {
  if (status === 404) {
    return failedPrecondition(
      `${url} was not found: serve the game's module there, or give the option "module"`,
    );
  }
  const said = new TextDecoder().decode(body.subarray(0, 300));
  const code = status === 401 || status === 403 ? Code.PermissionDenied : Code.Unavailable;
  return new ConnectError(`${url} answered ${status} ${said}`.trim(), code);
}

function copyOf(source: ArrayBuffer | ArrayBufferView): Uint8Array<ArrayBuffer> {
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source).slice();
  return new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice();
}

/** A digest would do too, but a page that is not served securely has none. */
function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function compile(bytes: Uint8Array<ArrayBuffer>): Compiled {
  const known = compiled.find((entry) => sameBytes(entry.bytes, bytes));
  if (known) return known;
  const module = WebAssembly.compile(bytes).catch((error: unknown) => {
    throw failedPrecondition(`the game's WebAssembly module does not compile: ${error}`);
  });
  compiled.push({ bytes, module });
  return compiled[compiled.length - 1];
}

async function coreOf(module: WebAssembly.Module): Promise<Core> {
  const earlier = cores.get(module);
  let core = earlier && (await earlier.catch(() => undefined));
  if (!core || core.failure) {
    // Of several that find the instance broken, only the first replaces it.
    if (cores.get(module) === earlier) cores.set(module, instantiate(module));
    core = await (cores.get(module) as Promise<Core>);
  }
  newest = core;
  return core;
}

async function instantiate(module: WebAssembly.Module): Promise<Core> {
  const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
  const missing = NEEDED_EXPORTS.find((name) => !exported.includes(name));
  if (missing) throw failedPrecondition(`the WebAssembly module is not a Tactus game's: it lacks ${missing}`);
  try {
    return await Core.instantiate(module);
  } catch (error) {
    throw ConnectError.from(error, Code.Internal);
  }
}
