import { type Caller, Caller_Role } from "@tactus/client/api";
import type { JSX } from "preact";
import { Button } from "../ui/button.tsx";
import { linkTo, type Route } from "./route.ts";

interface TopBarProps {
  /** Both are unset until the server has let us in. */
  route?: Route;
  caller?: Caller;
  offline?: boolean;
  onSignOut?: () => void;
}

function describe({ role, player }: Caller): string {
  if (role === Caller_Role.PLAYER) return `Player ${player ?? ""}`;
  return role === Caller_Role.ADMIN ? "Admin" : "Spectator";
}

export function TopBar({ route, caller, offline, onSignOut }: TopBarProps): JSX.Element {
  return (
    <header class="bar">
      <a class="brand" href="#/">
        <img src="icon.svg" alt="" width={22} height={22} />
        Tactus
      </a>
      <nav class="crumbs grow" aria-label="Breadcrumbs">
        {route && (
          <a class="clip" href="#/">
            Worlds
          </a>
        )}
        {route?.page === "create" && <span class="clip">New</span>}
        {route?.page === "world" && (
          <a class="clip" href={linkTo({ page: "world", world: route.world })}>
            {route.world}
          </a>
        )}
        {route?.page === "world" && route.play && <span class="clip">Play</span>}
      </nav>
      {offline ? (
        <span class="badge failed" role="alert">
          Server unreachable
        </span>
      ) : (
        <span class="muted wide-only">{location.host}</span>
      )}
      {caller?.tokensRequired && (
        <>
          <span class="badge" title={caller.subject}>
            {describe(caller)}
          </span>
          <Button tone="quiet" onClick={onSignOut}>
            Sign out
          </Button>
        </>
      )}
    </header>
  );
}
