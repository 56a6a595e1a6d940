import { Code, type ConnectError } from "@connectrpc/connect";
import { invalidArgument } from "./errors.js";

/**
 * A token, or a function that is asked for one before each call and each stream. `refused` is true if the server
 * has just refused the last one, so a cached token will not do.
 */
export type Token = string | ((refused: boolean) => string | undefined | Promise<string | undefined>);

export interface ServerOptions {
  /** The server's web port, such as `http://127.0.0.1:7421`, with any path that a proxy adds. */
  url: string | URL;
  token?: Token | undefined;
  /**
   * Gives the `url` of the server that advertises this gRPC address, as HOST:PORT, or undefined for one that you do
   * not know. The token goes wherever it says. Without it, a world that is on another server is not followed.
   */
  redirect?: ((address: string) => string | URL | undefined) | undefined;
  /** In place of the global one. */
  fetch?: typeof globalThis.fetch | undefined;
  /** The game's WebAssembly module, or its address, if you host it yourself. The default is `url`/tactus.wasm. */
  module?: string | URL | ArrayBuffer | ArrayBufferView | WebAssembly.Module | undefined;
}

export async function tokenOf({ token }: ServerOptions, refused: boolean): Promise<string | undefined> {
  return (typeof token === "function" ? await token(refused) : token) || undefined;
}

/** The server's address, with no slash at the end. */
export function baseUrl(url: string | URL): string {
  const parsed = /^https?:\/\//i.test(String(url)) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed) throw invalidArgument(`"${url}" is not an http:// or https:// address`);
  return parsed.origin + parsed.pathname.replace(/\/+$/, "");
}

/** The server that has a world, if the error says that it is elsewhere and `redirect` knows where. */
export function redirectOf(
  { url, redirect }: ServerOptions,
  error: ConnectError,
): { address: string; base: string } | undefined {
  const [, address] =
    /^world '[a-z0-9-]+' is on the server at ((?:[\w.-]+|\[[\da-fA-F:.]+\]):\d+)$/.exec(error.rawMessage) ??
    [];
  const target = error.code === Code.Unavailable && address ? redirect?.(address) : undefined;
  if (target === undefined) return undefined;
  const base = baseUrl(target);
  if (baseUrl(url).startsWith("https:") && !base.startsWith("https:")) {
    throw invalidArgument(`a client of ${baseUrl(url)} does not follow a world to ${base}, which has no TLS`);
  }
  return { address, base };
}
