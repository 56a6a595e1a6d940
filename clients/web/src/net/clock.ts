// The twin of sim/netplay/client/client_clock.cc.

/** In ticks, on top of what was measured. */
const MARGIN = 0.5;
/** Assumed until the first pong. */
const FIRST_ROUND_TRIP_MS = 100;

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

/** Recent measures of a tick less the local time in ticks. One that is far from the rest replaces them. */
class Offsets {
  #values: number[] = [];

  constructor(readonly capacity: number) {}

  add(offset: number, tolerance: number): void {
    this.#values = this.#values
      .filter((other) => Math.abs(other - offset) <= tolerance)
      .slice(1 - this.capacity);
    this.#values.push(offset);
  }

  clear(): void {
    this.#values = [];
  }

  percentile(percent: number): number | undefined {
    const sorted = Float64Array.from(this.#values).sort();
    return sorted[Math.min(Math.floor((sorted.length * percent) / 100), sorted.length - 1)];
  }
}

class Timeline {
  tick = 0;
  /** What it aims at, less the local time. */
  offset = 0;
  /** It stands still until its target reaches it. */
  waiting = true;
}

export interface PongSample {
  readonly sentMs: number;
  readonly tick: number;
  readonly fraction: number;
  readonly paused: boolean;
}

/**
 * Works out a client's two timelines from when snapshots and pongs arrive. Each runs within a tenth of real time and
 * never back, but it jumps ahead or waits when it is more than half a second out.
 */
export class ClientClock {
  /** Smoothed. */
  roundTripMs: number | undefined;
  readonly #halfSecond: number;
  /** How far a measure or a timeline can be out before it starts again. */
  readonly #tolerance: number;
  #newest: number | undefined;
  #paused = false;
  // In ticks of local time.
  #lastAdvance: number | undefined;
  #advanceGap = 0;
  #resumedAt = 0;
  /** The newest snapshot's tick, less when it came. */
  #arrivalOffset = 0;
  #jitter = 0;
  /** The tick of the snapshot before, less when one came: the timeline had to be no later than that. */
  readonly #supply = new Offsets(64);
  /** The server's tick when a ping reached it, less when the ping was sent. */
  readonly #reach = new Offsets(8);
  #shown = new Timeline();
  #predicted = new Timeline();

  constructor(readonly tickRate: number) {
    this.#halfSecond = tickRate / 2;
    this.#tolerance = Math.max(this.#halfSecond, 2);
  }

  /** A little in the past, with its fraction. */
  get shownTick(): number {
    return this.#shown.tick;
  }

  /** Keeps pace with `shownTick`, and reaches each snapshot's tick about when it comes. */
  get arrivingTick(): number {
    const usual = this.#supply.percentile(50);
    if (this.#paused || usual === undefined) return this.#newest ?? 0;
    return this.#shown.tick + usual + 1 - this.#shown.offset;
  }

  /** The first tick that an input sent now can reach. 0 stands for the next, whichever that is. */
  get inputTick(): number {
    return this.#newest === undefined || this.#paused ? 0 : Math.floor(this.#predicted.tick);
  }

  /** The mean difference between the travel times of one snapshot and the next. */
  get jitterMs(): number {
    return (this.#jitter * 1000) / this.tickRate;
  }

  /** How far `shownTick` is behind a snapshot that has just come without delay. */
  get delayMs(): number {
    const best = this.#supply.percentile(100);
    if (this.#paused || best === undefined) return 0;
    return ((Math.max(best + 1, this.#arrivalOffset) - this.#shown.offset) * 1000) / this.tickRate;
  }

  /** The world is in a new epoch: the timelines start again at the next snapshot. */
  reset(): void {
    this.#newest = undefined;
    this.#paused = false;
    this.#jitter = 0;
    this.#shown = new Timeline();
    this.#predicted = new Timeline();
  }

  onSnapshot(tick: number, paused: boolean, arrivedMs: number): void {
    if (tick < (this.#newest ?? 0)) this.reset();
    const [before, wasPaused] = [this.#newest, this.#paused];
    this.#newest = tick;
    this.#paused = paused;
    if (before === undefined || (paused && wasPaused && tick > before)) {
      this.#shown.tick = Math.max(this.#shown.tick, tick);
    }
    this.#predicted.tick = Math.max(this.#predicted.tick, tick);
    if (paused) return;

    const local = this.#toTicks(arrivedMs);
    const offset = tick - local;
    if (before === undefined || wasPaused) {
      this.#supply.clear();
      this.#reach.clear();
      this.#resumedAt = local;
      this.#shown.waiting = this.#predicted.waiting = true;
    } else if (tick > before) {
      this.#jitter +=
        (Math.min(Math.abs(offset - this.#arrivalOffset), this.#halfSecond) - this.#jitter) / 16;
      this.#supply.add(Math.max(before, tick - this.tickRate) - local, this.#tolerance);
    } else {
      return;
    }
    this.#arrivalOffset = offset;
    this.#retarget();
  }

  onPong({ sentMs, tick, fraction, paused }: PongSample, arrivedMs: number): void {
    const measured = arrivedMs - sentMs;
    if (measured < 0) return;
    // One that waited out a freeze must not swamp the mean.
    const mean = this.roundTripMs ?? measured;
    this.roundTripMs = mean + (Math.min(measured, 2 * mean + FIRST_ROUND_TRIP_MS) - mean) / 8;
    // Only pongs tell of a world that stands still without a frame to say so, and a relay client of any pause.
    if (paused !== this.#paused && this.#newest === tick) this.onSnapshot(tick, paused, arrivedMs);
    const sent = this.#toTicks(sentMs);
    if (paused || this.#paused || this.#newest === undefined || sent < this.#resumedAt) return;
    this.#reach.add(tick + fraction - sent, this.#tolerance);
    this.#retarget();
  }

  /** As `inputTick`, between two calls of `advance`. Another call now would shift the next frame. */
  inputTickAt(nowMs: number): number {
    const since = this.#toTicks(nowMs) - (this.#lastAdvance ?? Number.NEGATIVE_INFINITY);
    if (since < this.#halfSecond / 5)
      return this.inputTick && Math.floor(this.#predicted.tick + Math.max(since, 0));
    // No frames are being drawn, as in a hidden page.
    this.advance(nowMs);
    return this.inputTick;
  }

  advance(nowMs: number): void {
    const last = this.#lastAdvance ?? this.#toTicks(nowMs);
    const local = Math.max(this.#toTicks(nowMs), last);
    const elapsed = local - last;
    this.#lastAdvance = local;
    this.#advanceGap += (Math.min(elapsed, this.#halfSecond / 2) - this.#advanceGap) / 16;
    const [newest, shown, predicted] = [this.#newest, this.#shown, this.#predicted];
    if (newest === undefined) return;
    if (this.#paused) {
      shown.tick = Math.max(shown.tick, Math.min(shown.tick + elapsed, newest));
      return;
    }
    // If the server falls silent, neither runs so far on that it would have to wait long afterwards.
    this.#steer(shown, local, newest + this.#halfSecond, elapsed);
    this.#steer(predicted, local, newest + predicted.offset - shown.offset + this.#tolerance, elapsed);
  }

  #retarget(): void {
    this.#shown.offset = (this.#supply.percentile(3) ?? this.#arrivalOffset - 1) - MARGIN;
    const reach =
      this.#reach.percentile(80) ??
      this.#arrivalOffset + this.#toTicks(this.roundTripMs ?? FIRST_ROUND_TRIP_MS);
    // An input must be there before the step that reaches its tick, which is the timeline's whole part.
    // It is sent up to one update after the timeline gets there.
    this.#predicted.offset = reach + 1 + Math.max(MARGIN, this.#advanceGap) + 2 * this.#jitter;
  }

  #steer(timeline: Timeline, local: number, limit: number, elapsed: number): void {
    const target = local + timeline.offset;
    const error = target - (timeline.tick + elapsed);
    if (Math.abs(error) > this.#tolerance) timeline.waiting = true;
    let next = target;
    if (timeline.waiting) {
      timeline.waiting = target < timeline.tick;
    } else {
      // It closes the gap over about a quarter of a second, but never changes speed by more than a tenth.
      const correction = error * Math.min((elapsed * 4) / this.tickRate, 1);
      next = timeline.tick + elapsed + clamp(correction, -elapsed / 10, elapsed / 10);
    }
    timeline.tick = Math.max(timeline.tick, Math.min(next, limit));
  }

  #toTicks(ms: number): number {
    return (ms * this.tickRate) / 1000;
  }
}
