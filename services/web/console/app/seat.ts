import { Code, type PlayClient } from "@tactus/client";
import { type World, World_State } from "@tactus/client/api";
import { codeOf } from "./errors.ts";
import type { Session } from "./session.ts";
import { keep, recallObject } from "./storage.ts";

/**
 * Where players come with tokens, any ordinary number may be promised to one of them. So admins sit from just above
 * this, which is still exact as a JavaScript number.
 */
const ADMIN_SEATS = 9_000_000_000_000_000n;
const MAX_ADMINS = 100_000n;

export function playerName(player: bigint): string {
  const admin = player - ADMIN_SEATS;
  return admin > 0n && admin <= MAX_ADMINS ? `Admin ${admin}` : `Player ${player}`;
}

/** The lowest number that an admin can take. */
function freeSeat({ players }: World, tokensRequired: boolean): bigint {
  const taken = new Set(players.map(({ player }) => player));
  let player = (tokensRequired ? ADMIN_SEATS : 0n) + 1n;
  while (taken.has(player)) player++;
  return player;
}

/** The seat that a tab had is no longer its own. To join again is the user's choice. */
export class SeatLost extends Error {}

const GIVEN_UP =
  "you were away for longer than this world holds a seat. If you join again, you start afresh.";
const TAKEN_OVER = "another tab or program is playing in it now.";

interface Claim {
  player: bigint;
  resumeToken?: string;
}

/** What a tab's storage has. */
interface StoredClaim {
  player: string;
  resumeToken: string;
  /** The page that had the seat has gone. A duplicate of a tab gets a copy of its storage, in which this is false. */
  vacated: boolean;
}

/** A tab's seat in a world, which outlasts its streams and a reload. */
export class Seat {
  readonly #session: Session;
  readonly #world: string;
  readonly #key: string;
  #claim: Required<Claim> | undefined;
  /** False while the claim may be a copy of another tab's. */
  #isOwn = false;

  /** When the signal aborts, the player has left. A page that is closed or reloaded has not, so its seat is held. */
  constructor(session: Session, world: string, signal: AbortSignal) {
    this.#session = session;
    this.#world = world;
    this.#key = `seat/${world}/${session.caller.player ?? "admin"}`;
    const { player = "", resumeToken, vacated } = recallObject<StoredClaim>(this.#key);
    if (/^\d+$/.test(player) && resumeToken) this.#set({ player: BigInt(player), resumeToken }, !!vacated);
    addEventListener("pagehide", () => this.#store(this.#isOwn), { signal });
    addEventListener("pageshow", () => this.#store(false), { signal });
    signal.addEventListener("abort", () => this.#set(undefined));
  }

  /** What to ask for in the next connection: the seat that the tab has, or else a new one. */
  async choose(): Promise<Claim> {
    const { api, caller } = this.#session;
    const world = await api.worlds.getWorld({ name: `worlds/${this.#world}` }, { timeoutMs: 15_000 });
    // It lists no seats, though it will hold them once it is recovered.
    if (world.state === World_State.FAILED) throw new Error("this world has failed");
    const claim = this.#claim;
    if (claim) {
      const seat = world.players.find(({ player }) => player === claim.player);
      if (!seat) throw this.#lose(GIVEN_UP);
      // A page that crashed has not said that it went, but its seat has no stream.
      if (this.#isOwn || !seat.mode) return claim;
      this.#set(undefined);
    }
    return { player: caller.player ?? freeSeat(world, caller.tokensRequired) };
  }

  take({ player, resumeToken }: PlayClient): void {
    if (player !== undefined) this.#set({ player: BigInt(player), resumeToken }, true);
  }

  /** Gives the error that ended a connection, as a SeatLost if it means that. */
  explain(error: unknown): unknown {
    const code = this.#claim && codeOf(error);
    if (code === Code.NotFound) return this.#lose(GIVEN_UP);
    return code === Code.Aborted || code === Code.AlreadyExists ? this.#lose(TAKEN_OVER) : error;
  }

  #lose(reason: string): SeatLost {
    this.#set(undefined);
    return new SeatLost(reason);
  }

  #set(claim: Required<Claim> | undefined, isOwn = false): void {
    this.#claim = claim;
    this.#isOwn = isOwn;
    this.#store(false);
  }

  #store(vacated: boolean): void {
    const claim = this.#claim;
    const stored: StoredClaim | undefined = claim && { ...claim, player: String(claim.player), vacated };
    keep(this.#key, JSON.stringify(stored));
  }
}
