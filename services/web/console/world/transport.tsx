import type { GhostWorld } from "@tactus/client";
import { type Save, type World, World_State } from "@tactus/client/api";
import type { JSX } from "preact";
import { idOf, useSession } from "../app/session.ts";
import { Button } from "../ui/button.tsx";
import { formatClock, formatCount } from "../ui/format.ts";
import { useRefresh, useShortcuts } from "../ui/hooks.ts";
import { announceFailure } from "../ui/toasts.tsx";
import { Timeline } from "./timeline.tsx";
import { useTimelineSaves } from "./timeline_saves.ts";

interface TransportProps {
  world: World;
  /** The present as it is streamed, which is fresher than `world`. */
  ghosts: GhostWorld | undefined;
  saves: readonly Save[];
  /** The tick of the past that is asked for, if any. */
  tick: number | undefined;
  onSeek: (tick: number | undefined) => void;
  onChanged: () => void;
}

/** The clock, and for an admin the controls of time. */
export function Transport({ world, ghosts, saves, tick, onSeek, onChanged }: TransportProps): JSX.Element {
  const { api, isAdmin } = useSession();
  useRefresh(100);
  const marks = useTimelineSaves(world, saves);
  const { name, state, tickRate } = world;
  const paused = state === World_State.PAUSED;
  const canRun = state !== World_State.FAILED && state !== World_State.ENDED;
  const oldest = Number(world.oldestTick);
  const newest = Math.max(ghosts && !paused ? Math.floor(ghosts.tick) : Number(world.tick), oldest);
  const shown = tick ?? newest;

  const change = (call: Promise<unknown>) => void call.then(onChanged, announceFailure);
  const toggle = () => {
    if (!canRun) return;
    if (paused) onSeek(undefined);
    change(paused ? api.worlds.resumeWorld({ name }) : api.worlds.pauseWorld({ name }));
  };
  /** Moves through the past. From the present of a paused world, going forward runs ticks. */
  const move = (ticks: number) => {
    if (tick === undefined && ticks > 0 && paused)
      return change(api.worlds.stepWorld({ name, ticks: BigInt(ticks) }));
    const wanted = Math.max(shown + ticks, oldest);
    onSeek(wanted < newest ? wanted : undefined);
  };
  const keys = {
    " ": toggle,
    ",": () => move(-1),
    ".": () => move(1),
    "[": () => move(-tickRate),
    "]": () => move(tickRate),
    l: () => onSeek(undefined),
  };
  useShortcuts(isAdmin ? keys : {});

  return (
    <div class="transport">
      {isAdmin && (
        <div class="row">
          <Button
            icon={paused ? "play" : "pause"}
            label={paused ? "Resume" : "Pause"}
            shortcut="Space"
            disabled={!canRun}
            onClick={toggle}
          />
          <Button
            icon="step"
            label="Step"
            shortcut="."
            disabled={!paused && tick === undefined}
            onClick={() => move(1)}
          />
        </div>
      )}
      <div class="clock figures" role="timer">
        <strong>Tick {formatCount(shown)}</strong>
        <small>{formatClock(shown / (tickRate || 1))}</small>
      </div>
      {isAdmin ? (
        <Timeline
          oldest={oldest}
          newest={newest}
          tickRate={tickRate || 1}
          tick={tick}
          saves={marks.map((save) => ({ id: idOf(save.name), tick: Number(save.tick) }))}
          onSeek={onSeek}
        />
      ) : (
        <p class="grow muted">Only an admin can pause, save or go back in time.</p>
      )}
    </div>
  );
}
