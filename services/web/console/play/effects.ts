import type { GhostEvent, GhostWorld } from "@tactus/client";
import type { Area, Camera, Point } from "../draw/camera.ts";
import { circle, fill, label, stroke } from "../draw/glyphs.ts";
import { STAGE } from "../draw/palette.ts";
import { fighterNamed } from "./fighters.ts";

const MAX_EFFECTS = 200;
/** How far a prediction can be ahead of the moment that is shown. */
const MAX_LEAD_SECONDS = 2;
/** In world units. */
const MAX_BEAM = 480;

interface Effect {
  /** By the world's clock, so that effects stand still while it is paused. */
  start: number;
  seconds: number;
  place: Point;
  /** `age` goes from 0 to 1, and `unit` is a world unit in pixels. */
  draw(pen: CanvasRenderingContext2D, at: Point, unit: number, age: number): void;
}

type Look = Pick<Effect, "seconds" | "draw">;

/** How far a beam goes before it leaves the bounds. */
function beamLength(from: Point, degrees: number, bounds: Area | undefined): number {
  if (!bounds) return MAX_BEAM;
  const toEdge = (axis: keyof Point, step: number) =>
    step === 0 ? MAX_BEAM : ((step > 0 ? bounds.max : bounds.min)[axis] - from[axis]) / step;
  const angle = (degrees * Math.PI) / 180;
  return Math.min(toEdge("x", Math.cos(angle)), toEdge("y", Math.sin(angle)), MAX_BEAM);
}

/** A railgun's bullet crosses the arena between two snapshots, so it is drawn as a beam of this length. */
function shot(degrees: number, beam: number, color: string): Look {
  const along = (at: Point, length: number) => ({
    x: at.x + Math.cos((degrees * Math.PI) / 180) * length,
    y: at.y - Math.sin((degrees * Math.PI) / 180) * length,
  });
  return {
    seconds: beam > 0 ? 0.35 : 0.09,
    draw(pen, at, unit, age) {
      const muzzle = along(at, 1.25 * unit);
      circle(pen, muzzle, 0.28 * unit);
      fill(pen, "#fff3d6");
      if (beam <= 0) return;
      const end = along(at, beam * unit);
      pen.beginPath();
      pen.moveTo(muzzle.x, muzzle.y);
      pen.lineTo(end.x, end.y);
      stroke(pen, color, 0.25 * unit * (1 - age) + 0.5);
    },
  };
}

function hit(damage: number): Look {
  return {
    seconds: 0.6,
    draw(pen, at, unit, age) {
      circle(pen, at, (0.7 + age * 0.6) * unit);
      if (age < 0.4) stroke(pen, STAGE.bad, 2);
      if (unit > 9)
        label(pen, `−${damage}`, { x: at.x + 1.5 * unit, y: at.y - age * 1.4 * unit }, STAGE.bad, 12);
    },
  };
}

function burst(color: string): Look {
  return {
    seconds: 0.7,
    draw(pen, at, unit, age) {
      const reach = (0.6 + 2.4 * Math.sqrt(age)) * unit;
      for (let spark = 0; spark < 10; spark++) {
        const angle = (spark * Math.PI) / 5;
        circle(
          pen,
          { x: at.x + Math.cos(angle) * reach, y: at.y + Math.sin(angle) * reach },
          0.2 * unit * (1 - age),
        );
        fill(pen, color);
      }
    },
  };
}

/** Flashes, beams and bursts, from the arena's events. */
export class Effects {
  #effects: Effect[] = [];
  /** Events come ahead of the moment that is shown, and wait for it. */
  #waiting: GhostEvent[] = [];
  /** Shots that were shown and then cancelled. After a late input the server fires a little later, in a new event. */
  #putOff: GhostEvent[] = [];

  constructor(readonly bounds: Area | undefined) {}

  /** Takes the events of each update. */
  hear(world: GhostWorld, events: readonly GhostEvent[]): void {
    // A hidden tab comes back to a heap of old events, and a restore leaves some of another future.
    const isNear = ({ tick }: GhostEvent) =>
      tick > world.tick - world.tickRate && tick < world.tick + MAX_LEAD_SECONDS * world.tickRate;
    const cancelled = events.filter(({ type, status }) => type === "Shot" && status === "cancelled");
    this.#putOff = [...this.#putOff, ...cancelled].filter(isNear).slice(-MAX_EFFECTS);
    const near = [...this.#waiting, ...events.filter((event) => this.#isToBeShown(event))].filter(isNear);
    // Our own fighter is shown ahead of the rest.
    const isDue = ({ tick, fields }: GhostEvent) =>
      tick <= world.tick || fighterNamed(world, fields?.shooter)?.ghost.owned;
    this.#waiting = near.filter((event) => !isDue(event));

    // The pellets of one shot make one number.
    const damage = new Map<unknown, number>();
    for (const { type, fields } of near.filter(isDue)) {
      const { shooter, victim, aim, weapon } = fields ?? {};
      if (type === "Hit") damage.set(victim, (damage.get(victim) ?? 0) + Number(fields?.damage));
      if (type === "Kill") this.#show(world, victim, (_, color) => burst(color));
      if (type === "Shot") {
        this.#show(world, shooter, (place, color) =>
          shot(Number(aim), weapon === "Railgun" ? beamLength(place, Number(aim), this.bounds) : 0, color),
        );
      }
    }
    for (const [victim, sum] of damage) this.#show(world, victim, () => hit(sum));
  }

  /** True once for each event: for a shot as soon as it is predicted, and for what a shot does once that is certain. */
  #isToBeShown({ type, status, isNew, fields }: GhostEvent): boolean {
    if (type !== "Shot") return status === "confirmed";
    if (!isNew || status === "cancelled") return false;
    const shown = this.#putOff.findIndex((shot) => shot.fields?.shooter === fields?.shooter);
    if (shown >= 0) this.#putOff.splice(shown, 1);
    return shown < 0;
  }

  #show(world: GhostWorld, id: unknown, lookAt: (place: Point, color: string) => Look): void {
    const fighter = fighterNamed(world, id);
    const place = fighter?.ghost.position();
    if (fighter && place && this.#effects.length < MAX_EFFECTS)
      this.#effects.push({ start: world.time, place, ...lookAt(place, fighter.color) });
  }

  draw(pen: CanvasRenderingContext2D, camera: Camera, now: number): void {
    this.#effects = this.#effects.filter(({ start, seconds }) => now >= start && now < start + seconds);
    for (const effect of this.#effects) {
      const age = (now - effect.start) / effect.seconds;
      pen.globalAlpha = 1 - age * age;
      effect.draw(pen, camera.toScreen(effect.place), camera.scale, age);
    }
    pen.globalAlpha = 1;
  }
}
