import type { Caller } from "@tactus/client/api";
import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { CreatePage } from "../create/create_page.tsx";
import { PlayPage } from "../play/play_page.tsx";
import { Button } from "../ui/button.tsx";
import { usePoll } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { announce, Toasts } from "../ui/toasts.tsx";
import { WorldPage } from "../world/world_page.tsx";
import { WorldsPage } from "../worlds/worlds_page.tsx";
import { Credentials, isSameCaller } from "./credentials.ts";
import { explain } from "./errors.ts";
import { linkTo, parseRoute, type Route } from "./route.ts";
import { openSession, type Session, SessionContext, useSession } from "./session.ts";
import { SignIn, TokenDialog } from "./sign_in.tsx";
import { keep, recall } from "./storage.ts";
import { TopBar } from "./top_bar.tsx";

const HEARTBEAT_MS = 3000;
const EXPIRY_WARNING_MS = 120_000;

function useRoute(): Route {
  const [route, setRoute] = useState(() => parseRoute(location.hash));
  useLayoutEffect(() => {
    const update = () => setRoute(parseRoute(location.hash));
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

/** A token for one world cannot list them. */
function Redirect({ world }: { world: string }): null {
  useLayoutEffect(() => location.replace(linkTo({ page: "world", world })), [world]);
  return null;
}

function Page({ route }: { route: Route }): JSX.Element {
  const { isAdmin, onlyWorld } = useSession();
  const [crash] = useErrorBoundary((error) => console.error(error));
  if (crash) {
    return (
      <Notice icon="alert" title="The console has failed" detail={explain(crash)}>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Notice>
    );
  }
  if (route.page === "worlds") return onlyWorld ? <Redirect world={onlyWorld} /> : <WorldsPage />;
  if (route.page === "create" && isAdmin) return <CreatePage example={route.example} />;
  if (route.page === "world")
    return route.play ? (
      <PlayPage key={route.world} route={route} />
    ) : (
      <WorldPage key={route.world} route={route} />
    );
  return (
    <Notice
      icon="alert"
      title={route.page === "create" ? "Only an admin can make worlds" : "There is no such page"}
    >
      <Button href="#/">Back to worlds</Button>
    </Notice>
  );
}

interface SignedInProps {
  token: string | undefined;
  /** With the token of someone else. */
  onSignIn: (token: string) => void;
  /** With the server's reason, if it was not our choice. */
  onSignOut: (reason?: string) => void;
}

/** Keeps asking the server who we are, which also finds a lost server and a token that has expired. */
function SignedIn({ token, onSignIn, onSignOut }: SignedInProps): JSX.Element {
  const route = useRoute();
  const [session, setSession] = useState<Session>();
  const [asking, setAsking] = useState<{ reason?: string }>();
  const [credentials] = useState(() => new Credentials(token, (reason) => setAsking({ reason })));
  const heartbeat = usePoll(async (signal) => {
    if (credentials.refusal !== undefined) return undefined;
    const caller = await credentials.check(signal);
    setSession((first) => first ?? openSession(credentials, caller));
    return Number(caller.expireTime?.seconds ?? Infinity) * 1e3 - Date.now() < EXPIRY_WARNING_MS;
  }, HEARTBEAT_MS);
  const error = credentials.refusal === undefined ? heartbeat.error : undefined;
  const expiresSoon = heartbeat.value;
  useEffect(() => {
    if (expiresSoon) announce("Your token expires soon. Press the key at the top to give a new one.");
  }, [expiresSoon]);
  useLayoutEffect(() => {
    if (asking && !session) onSignOut(token === undefined ? undefined : asking.reason);
  }, [asking, session]);

  const renew = (next: string, caller: Caller) => {
    if (!session || !isSameCaller(session.caller, caller)) return onSignIn(next);
    keep("token", next);
    credentials.renew(next);
    heartbeat.refresh();
  };
  const waiting = error ? (
    <Notice icon="alert" title="No connection" detail={`${explain(error)}. Trying again…`} />
  ) : (
    <Notice title="Connecting" />
  );
  return (
    <SessionContext.Provider value={session}>
      <TopBar
        route={session && route}
        caller={session?.caller}
        offline={!!error}
        onRenew={() => setAsking({})}
        onSignOut={() => onSignOut()}
      />
      <main>{session ? <Page route={route} /> : waiting}</main>
      {session && asking && (
        <TokenDialog
          reason={asking.reason}
          onToken={renew}
          onClose={() =>
            credentials.refusal === undefined ? setAsking(undefined) : onSignOut(credentials.refusal)
          }
        />
      )}
    </SessionContext.Provider>
  );
}

export function App(): JSX.Element {
  const [access, setAccess] = useState<{ token?: string; signedOut?: boolean; reason?: string }>({
    token: recall("token"),
  });
  useLayoutEffect(() => void keep("token", access.token), [access]);
  const signIn = (token: string) => setAccess({ token });
  return (
    <>
      {access.signedOut ? (
        <>
          <TopBar />
          <main>
            <SignIn reason={access.reason} onToken={signIn} />
          </main>
        </>
      ) : (
        <SignedIn
          key={access}
          token={access.token}
          onSignIn={signIn}
          onSignOut={(reason) => setAccess({ signedOut: true, reason })}
        />
      )}
      <Toasts />
    </>
  );
}
