import type { Update } from "../codec/decoder.js";
import { Keyframe } from "./keyframe.js";
import type { TeleportRule } from "./samples.js";
import type { Appearance } from "./types.js";

/** Past this many the oldest is skipped, as while a hidden page draws nothing. */
const MAX_KEYFRAMES = 64;

/** The keyframes from the one that is shown to the newest, and who has come and gone on the way there. */
export class KeyframeQueue {
  /** Oldest first. A change replaces the array. */
  keyframes: readonly Keyframe[] = [];
  readonly #left = new Map<number, Appearance["reason"]>();
  readonly #entered = new Map<number, Appearance["reason"]>();

  add(update: Update, teleports: TeleportRule): void {
    const keyframe = new Keyframe(update, this.keyframes.at(-1), teleports).hold();
    this.keyframes = [...this.keyframes, keyframe];
    if (this.keyframes.length === 1) this.#reach(keyframe);
    if (this.keyframes.length > MAX_KEYFRAMES) this.#step();
  }

  /** Every ghost leaves. */
  clear(): void {
    const [first, next] = this.keyframes;
    for (const { section } of first?.sections.values() ?? [])
      for (const id of section.ids) this.#leave(id, "reset");
    for (const { samples, row } of next?.earlySpawns ?? []) {
      if (!next.came.has(samples.section.ids[row])) this.#leave(samples.section.ids[row], "reset");
    }
    for (const keyframe of this.keyframes) keyframe.release();
    this.keyframes = [];
  }

  /** Makes the last keyframe that is no later than `tick` the first, and lets in the ghosts that have spawned since. */
  advance(tick: number): void {
    while (this.keyframes.length > 1 && this.keyframes[1].tick <= tick) this.#step();
    const next = this.keyframes.at(1);
    for (const spawn of next?.earlySpawns ?? []) {
      const id = spawn.samples.section.ids[spawn.row];
      if (spawn.tick <= tick && next?.came.delete(id)) this.#entered.set(id, "spawned");
    }
  }

  /** Since the last call: first those that left, and then those that entered. One that did both is left out. */
  takeAppearances(): Appearance[] {
    const appearances: Appearance[] = [];
    for (const changes of [this.#left, this.#entered]) {
      if (changes.size === 0) continue;
      for (const [id, reason] of changes) appearances.push({ id, reason });
      changes.clear();
    }
    return appearances;
  }

  #step(): void {
    this.keyframes[0].release();
    this.keyframes = this.keyframes.slice(1);
    this.#reach(this.keyframes[0]);
  }

  #reach({ gone, came }: Keyframe): void {
    for (const { id, reason } of gone) this.#leave(id, reason);
    for (const [id, reason] of came) this.#entered.set(id, reason);
  }

  #leave(id: number, reason: Appearance["reason"]): void {
    if (!this.#entered.delete(id)) this.#left.set(id, reason);
  }
}
