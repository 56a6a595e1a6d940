import type { Point } from "../draw/camera.ts";
import { isSpokenFor } from "../ui/hooks.ts";

/** By KeyboardEvent.code, which is a place on the keyboard in any layout. */
const MOVE_KEYS = ["KeyD", "KeyA", "KeyW", "KeyS"] as const;
const AIM_KEYS = ["ArrowRight", "ArrowLeft", "ArrowUp", "ArrowDown"] as const;
const FIRE_KEY = "Space";
const BUTTON = "pointer";
const KEYS = new Set<string>([...MOVE_KEYS, ...AIM_KEYS, FIRE_KEY]);

export interface Intent {
  move: [number, number];
  /** In whole degrees. */
  aim: number;
  fire: boolean;
}

function degreesOf(x: number, y: number): number {
  return Math.round((Math.atan2(y, x) * 180) / Math.PI + 360) % 360;
}

/** Turns the keyboard and the pointer into what a player wants. */
export class Controls {
  readonly #held = new Set<string>();
  /** Pressed since the last `take`, so that a tap between two inputs still counts. */
  readonly #tapped = new Set<string>();
  /** Where the pointer is on the canvas, unless the arrows have aimed since it last moved. */
  #pointer: Point | undefined;
  #aim = 0;

  /** Listens until the signal aborts. `onRelease` hears that the window has lost the keys. */
  constructor(canvas: HTMLCanvasElement, signal: AbortSignal, onRelease: () => void) {
    const press = (key: string) => {
      this.#held.add(key);
      this.#tapped.add(key);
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
      onRelease();
    };
    addEventListener("keydown", onKey, { signal });
    addEventListener("keyup", (event) => this.#held.delete(event.code), { signal });
    canvas.addEventListener("pointermove", point, { signal });
    canvas.addEventListener("pointerdown", onButton, { signal });
    addEventListener("pointerup", () => this.#held.delete(BUTTON), { signal });
    addEventListener("pointercancel", () => this.#held.delete(BUTTON), { signal });
    addEventListener("blur", releaseAll, { signal });
  }

  get aim(): number {
    return this.#aim;
  }

  /** `body` is where the player is on the canvas. In a game with nothing to aim, the arrows move too. */
  take(body: Point | undefined, canAim: boolean): Intent {
    const down = (key: string) => this.#held.has(key) || this.#tapped.has(key);
    const axes = ([right, left, up, back]: typeof MOVE_KEYS | typeof AIM_KEYS): [number, number] => [
      Number(down(right)) - Number(down(left)),
      Number(down(up)) - Number(down(back)),
    ];
    const keys = axes(MOVE_KEYS);
    const arrows = axes(AIM_KEYS);
    const moving = keys.some(Boolean);
    const aiming = arrows.some(Boolean);
    if (aiming) {
      this.#pointer = undefined;
      this.#aim = degreesOf(...arrows);
    } else if (this.#pointer && body) {
      this.#aim = degreesOf(this.#pointer.x - body.x, body.y - this.#pointer.y);
    } else if (moving) {
      this.#aim = degreesOf(...keys);
    }
    const fire = aiming || down(FIRE_KEY) || down(BUTTON);
    this.#tapped.clear();
    return { move: canAim || moving ? keys : arrows, aim: this.#aim, fire };
  }
}
