import type { Point } from "../draw/camera.ts";
import { isSpokenFor } from "../ui/hooks.ts";

/** By KeyboardEvent.code, which is a place on the keyboard in any layout. */
const MOVE_KEYS = ["KeyD", "KeyA", "KeyW", "KeyS"] as const;
const AIM_KEYS = ["ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown"] as const;
const ACTION_KEY = "Space";
const BUTTON = "pointer";
const THUMB = "thumb";
const KEYS = new Set<string>([...MOVE_KEYS, ...AIM_KEYS, ACTION_KEY]);

/** East and north, each from -1 to 1. */
export type Axes = [number, number];

export interface Intent {
  move: Axes;
  /** In whole degrees. */
  aim: number;
  fire: boolean;
}

function degreesOf(x: number, y: number): number {
  return Math.round((Math.atan2(y, x) * 180) / Math.PI + 360) % 360;
}

/** Turns the keyboard, the pointer and the sticks of a touch screen into what a player wants. */
export class Controls {
  readonly #held = new Set<string>();
  /** Pressed since the last `forgetTaps`, so that a tap between two ticks still counts. */
  readonly #tapped = new Set<string>();
  #sticks: Record<"move" | "aim", Axes> = { move: [0, 0], aim: [0, 0] };
  /** Where the pointer is on the canvas, unless something else has aimed since it last moved. */
  #pointer: Point | undefined;
  #aim = 0;
  #onChange = () => {};

  /** Listens until the signal aborts. `onChange` hears of a press, and that the window has lost the keys. */
  listen(canvas: HTMLCanvasElement, signal: AbortSignal, onChange: () => void): void {
    this.#onChange = onChange;
    const point = (event: PointerEvent) => {
      this.#pointer = { x: event.offsetX, y: event.offsetY };
    };
    const onKey = (event: KeyboardEvent) => {
      if (!KEYS.has(event.code) || isSpokenFor(event)) return;
      event.preventDefault();
      this.#press(event.code);
    };
    const onButton = (event: PointerEvent) => {
      point(event);
      if (event.button === 0) this.#press(BUTTON);
    };
    const releaseAll = () => {
      this.#held.clear();
      this.#tapped.clear();
      this.#sticks = { move: [0, 0], aim: [0, 0] };
      onChange();
    };
    addEventListener("keydown", onKey, { signal });
    addEventListener("keyup", (event) => this.#held.delete(event.code), { signal });
    canvas.addEventListener("pointermove", point, { signal });
    canvas.addEventListener("pointerdown", onButton, { signal });
    addEventListener("pointerup", () => this.#held.delete(BUTTON), { signal });
    addEventListener("pointercancel", () => this.#held.delete(BUTTON), { signal });
    addEventListener("blur", releaseAll, { signal });
  }

  tilt(stick: "move" | "aim", axes: Axes): void {
    this.#sticks[stick] = axes;
  }

  /** For the button of a touch screen. */
  holdAction(held: boolean): void {
    if (held) this.#press(THUMB);
    else this.#held.delete(THUMB);
  }

  /** For a game with nothing to aim, where the arrows move too. */
  readMove(): Axes {
    const move = this.#axes(MOVE_KEYS, this.#sticks.move);
    const arrows = this.#axes(AIM_KEYS, [0, 0]);
    return [move[0] || arrows[0], move[1] || arrows[1]];
  }

  /** Whether the player wants to shoot, kick or jump. */
  readAction(): boolean {
    return [ACTION_KEY, BUTTON, THUMB].some((key) => this.#isDown(key));
  }

  /** `body` is where the player is on the canvas. */
  readAimed(body: Point | undefined): Intent {
    const move = this.#axes(MOVE_KEYS, this.#sticks.move);
    const aim = this.#axes(AIM_KEYS, this.#sticks.aim);
    const moving = move.some(Boolean);
    const aiming = aim.some(Boolean);
    if (aiming) {
      this.#pointer = undefined;
      this.#aim = degreesOf(...aim);
    } else if (this.#pointer && body) {
      this.#aim = degreesOf(this.#pointer.x - body.x, body.y - this.#pointer.y);
    } else if (moving) {
      this.#aim = degreesOf(...move);
    }
    return { move, aim: this.#aim, fire: aiming || this.readAction() };
  }

  forgetTaps(): void {
    this.#tapped.clear();
  }

  #press(key: string): void {
    if (this.#held.has(key)) return;
    this.#held.add(key);
    this.#tapped.add(key);
    this.#onChange();
  }

  #isDown(key: string): boolean {
    return this.#held.has(key) || this.#tapped.has(key);
  }

  #axes(keys: typeof MOVE_KEYS | typeof AIM_KEYS, stick: Axes): Axes {
    const [right, left, up, back] = keys.map((key) => Number(this.#isDown(key)));
    return stick.some(Boolean) ? stick : [right - left, up - back];
  }
}
