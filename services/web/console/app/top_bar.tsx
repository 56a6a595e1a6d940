import { type Caller, Caller_Role } from "@tactus/client/api";
import type { JSX } from "preact";
import { Button } from "../ui/button.tsx";
import { linkTo, type Route } from "./route.ts";

interface TopBarProps {
  /** Both are unset until the server has let us in. */
  route?: Route;
  caller?: Caller;
  offline?: boolean;
  onRenew?: () => void;
  onSignOut?: () => void;
}

function describe({ role, player }: Caller): string {
  if (role === Caller_Role.PLAYER) return `Player ${player ?? ""}`;
  return role === Caller_Role.ADMIN ? "Admin" : "Spectator";
}

export function TopBar({ route, caller, offline, onRenew, onSignOut }: TopBarProps): JSX.Element {
  return (
    <header class="bar">
      <a class="brand" href="#/" aria-label="Tactus">
        <img src="icon.svg" alt="" width={22} height={22} />
        <span class="not-on-phones">Tactus</span>
      </a>
      <nav class="crumbs grow" aria-label="Breadcrumbs">
        {route && (
          <a class={route.page === "world" ? "not-on-phones" : ""} href="#/">
            Worlds
          </a>
        )}
        {route?.page === "create" && <span>New</span>}
        {route?.page === "world" && (
          <a class="clip" href={linkTo({ page: "world", world: route.world })}>
            {route.world}
          </a>
        )}
        {route?.page === "world" && route.play && <span class="not-on-phones">Play</span>}
      </nav>
      {offline ? (
        <span class="badge failed" role="alert">
          <span class="not-on-phones">Server unreachable</span>
          <span class="phones-only">Offline</span>
        </span>
      ) : (
        <span class="muted wide-only">{location.host}</span>
      )}
      {caller?.tokensRequired && (
        <>
          <span class="badge not-on-phones" title={caller.subject}>
            {describe(caller)}
          </span>
          <Button icon="key" tone="quiet" label="Renew" onClick={onRenew} />
          <Button tone="quiet" onClick={onSignOut}>
            Sign out
          </Button>
        </>
      )}
    </header>
  );
}
