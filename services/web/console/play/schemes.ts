// How the console plays each kind of game: which body is the player's, and what the controls send.
import type { GhostWorld, JsonObject } from "@tactus/client";
import type { Point } from "../draw/camera.ts";
import type { KeyHelp } from "../world/keys_dialog.tsx";
import type { Controls } from "./controls.ts";

export interface Scheme {
  /** The component that marks a player's body. */
  body: string;
  help: KeyHelp;
  /** What the right thumb has on a touch screen. */
  thumb?: { kind: "stick" | "button"; label: string };
  /** Whether the camera stays near the body, or else shows the whole world. */
  follows: boolean;
  /** `body` is where the player is on the canvas. */
  input(controls: Controls, body: Point | undefined): JsonObject;
}

const MOVE_HELP: KeyHelp = [[["W", "A", "S", "D"], "Move"]];

const ARENA: Scheme = {
  body: "Avatar",
  help: [
    ...MOVE_HELP,
    [["↑", "←", "↓", "→"], "Shoot that way"],
    [["Click", "Space"], "Shoot at the pointer"],
  ],
  thumb: { kind: "stick", label: "Shoot" },
  follows: false,
  input: (controls, body) => ({ ...controls.readAimed(body) }),
};

const FOOTBALL: Scheme = {
  body: "Footballer",
  help: [...MOVE_HELP, [["Space"], "Kick"]],
  thumb: { kind: "button", label: "Kick" },
  follows: false,
  input: (controls) => ({ move: controls.readMove(), kick: controls.readAction() }),
};

const MOVER: Scheme = {
  body: "tactus.PlayerBody",
  help: MOVE_HELP,
  follows: false,
  input: (controls) => ({ move: controls.readMove() }),
};

/** A Character under gravity in 3 dimensions, which is seen from above. */
const JUMPER: Scheme = {
  ...MOVER,
  help: [...MOVE_HELP, [["Space"], "Jump"]],
  thumb: { kind: "button", label: "Jump" },
  follows: true,
  input: (controls) => ({ move: [...controls.readMove(), Number(controls.readAction())] }),
};

/** The same in 2 dimensions, which is seen from the side. */
const PLATFORMER: Scheme = {
  ...JUMPER,
  help: [
    [["A", "D"], "Move"],
    [["W", "Space"], "Jump"],
    [["S"], "Drop through"],
  ],
  input(controls) {
    const [east, north] = controls.readMove();
    // A stick is tilted up by accident, so only a key's whole step jumps.
    return { move: [east, controls.readAction() || north === 1 ? 1 : Math.min(north, 0)] };
  },
};

/** For built-in bodies it goes by those that there are, so it can change once the first has come. */
export function schemeOf(game: string, world: GhostWorld): Scheme {
  if (game === "arena") return ARENA;
  if (game === "football") return FOOTBALL;
  const walks = world.tables.some((table) => table.has("tactus.PlayerBody") && table.has("tactus.Character"));
  const gravity = walks ? (world.singleton("tactus.Physics")?.gravity as number[] | undefined) : undefined;
  if (!gravity?.some(Boolean)) return MOVER;
  return world.dimensions === 2 ? PLATFORMER : JUMPER;
}
