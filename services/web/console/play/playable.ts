import type { GhostWorld } from "@tactus/client";
import { type World, World_State } from "@tactus/client/api";

/** The console has controls for the arena and the football, and for the built-in bodies, which only a stream tells of. */
export function isPlayable(world: World, ghosts: GhostWorld | undefined): boolean {
  return (
    world.state !== World_State.ENDED &&
    (["arena", "football"].includes(world.game) || !!ghosts?.singleton("PlayerSpawn"))
  );
}
