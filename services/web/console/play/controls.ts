import type { Point } from "../draw/camera.ts";
import { isSpokenFor } from "../ui/hooks.ts";

/** By KeyboardEvent.code, which is a place on the keyboard in any layout. */
const MOVE_KEYS = ["KeyD", "KeyA", "KeyW", "KeyS"] as const;
const AIM_KEYS = ["ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown"] as const;
const FIRE_KEY = "Space";
const BUTTON = "pointer";
const KEYS = new Set<string>([...MOVE_KEYS, ...AIM_KEYS, FIRE_KEY]);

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

  /** Listens until the signal aborts. `onChange` hears of a press, and that the window has lost the keys. */
  listen(canvas: HTMLCanvasElement, signal: AbortSignal, onChange: () => void): void {
    const press = (key: string) => {
      if (this.#held.has(key)) return;
      this.#held.add(key);
      this.#tapped.add(key);
      onChange();
    };
    const point = (event: PointerEvent) => {
      this.#pointer = { x: event.offsetX, y: event.offsetY };
    };
    const onKey = (event: KeyboardEvent) => {
      if (!KEYS.has(event.code) || isSpokenFor(event)) return;
      event.preventDefault();
      press(event.code);
    };
    const onButton = (event: PointerEvent) => {
      point(event);
      if (event.button === 0) press(BUTTON);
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

  /** `body` is where the player is on the canvas. In a game with nothing to aim, the arrows move too. */
  read(body: Point | undefined, canAim: boolean): Intent {
    const down = (key: string) => this.#held.has(key) || this.#tapped.has(key);
    const axes = ([right, left, up, back]: typeof MOVE_KEYS | typeof AIM_KEYS, stick: Axes): Axes =>
      stick.some(Boolean)
        ? stick
        : [Number(down(right)) - Number(down(left)), Number(down(up)) - Number(down(back))];
    const move = axes(MOVE_KEYS, this.#sticks.move);
    const aim = axes(AIM_KEYS, this.#sticks.aim);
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
    const fire = aiming || down(FIRE_KEY) || down(BUTTON);
    return { move: canAim || moving ? move : aim, aim: this.#aim, fire };
  }

  forgetTaps(): void {
    this.#tapped.clear();
  }
}
