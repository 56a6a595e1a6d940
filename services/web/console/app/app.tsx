import { Code } from "@tactus/client";
import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { CreatePage } from "../create/create_page.tsx";
import { PlayPage } from "../play/play_page.tsx";
import { Button } from "../ui/button.tsx";
import { usePoll } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { WorldPage } from "../world/world_page.tsx";
import { WorldsPage } from "../worlds/worlds_page.tsx";
import { codeOf, explain } from "./errors.ts";
import { linkTo, parseRoute, type Route } from "./route.ts";
import { openSession, type Session, SessionContext, storedToken, storeToken, useSession } from "./session.ts";
import { SignIn } from "./sign_in.tsx";
import { TopBar } from "./top_bar.tsx";

const HEARTBEAT_MS = 3000;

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
      <PlayPage key={route.world} id={route.world} />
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
  /** With the server's reason, if it was not our choice. */
  onSignOut: (reason?: string) => void;
}

/** Keeps asking the server who we are, which also finds a lost server and a token that has expired. */
function SignedIn({ token, onSignOut }: SignedInProps): JSX.Element {
  const route = useRoute();
  const [session, setSession] = useState<Session>();
  const { error } = usePoll(async (signal) => {
    try {
      const opened = await openSession(token, signal);
      setSession((first) => first ?? opened);
    } catch (refusal) {
      if (codeOf(refusal) !== Code.Unauthenticated) throw refusal;
      onSignOut(token === undefined ? undefined : explain(refusal));
    }
  }, HEARTBEAT_MS);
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
        onSignOut={() => onSignOut()}
      />
      <main>{session ? <Page route={route} /> : waiting}</main>
    </SessionContext.Provider>
  );
}

export function App(): JSX.Element {
  const [access, setAccess] = useState<{ token?: string; signedOut?: boolean; reason?: string }>({
    token: storedToken(),
  });
  useLayoutEffect(() => storeToken(access.token), [access.token]);
  return (
    <>
      {access.signedOut ? (
        <>
          <TopBar />
          <main>
            <SignIn reason={access.reason} onToken={(token) => setAccess({ token })} />
          </main>
        </>
      ) : (
        <SignedIn token={access.token} onSignOut={(reason) => setAccess({ signedOut: true, reason })} />
      )}
      <Toasts />
    </>
  );
}
