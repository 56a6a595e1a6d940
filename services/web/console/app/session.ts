import { createServices, type ServerOptions, type Services } from "@tactus/client";
import { type Caller, Caller_Role } from "@tactus/client/api";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Credentials, SERVER_URL } from "./credentials.ts";
import { withSafeRetries } from "./retries.ts";

/** The server that this page came from, and who we are to it. */
export interface Session {
  server: ServerOptions;
  api: Services;
  caller: Caller;
  /** May change worlds, and look into them. */
  isAdmin: boolean;
  /** The one world that the token is for. Without one, an admin may also list and fork. */
  onlyWorld: string | undefined;
  mayPlay: boolean;
}

/** The last part of a resource name, such as the NAME of `worlds/NAME`. */
export function idOf(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function openSession(credentials: Credentials, caller: Caller): Session {
  const server = { url: SERVER_URL, token: credentials.give };
  return {
    server,
    api: withSafeRetries(createServices(server)),
    caller,
    isAdmin: caller.role === Caller_Role.ADMIN,
    onlyWorld: caller.world ? idOf(caller.world) : undefined,
    mayPlay: caller.role !== Caller_Role.SPECTATOR,
  };
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("no session is open");
  return session;
}

/** The pages of a list, each as long as the server allows. */
export async function allPages<Page extends { nextPageToken: string }>(
  maxPages: number,
  ask: (paging: { pageSize: number; pageToken: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  let pageToken = "";
  do {
    const page = await ask({ pageSize: 1000, pageToken });
    pages.push(page);
    pageToken = page.nextPageToken;
  } while (pageToken !== "" && pages.length < maxPages);
  return pages;
}
