import type { Point } from "../draw/camera.ts";

/** A press that moves less than this is a click. */
const SLOP_PIXELS = 4;
/** Pixels for each of WheelEvent's units: a pixel, a line and a page. */
const WHEEL_PIXELS = [1, 24, 400];

export interface Gestures {
  pan(dx: number, dy: number): void;
  zoom(factor: number, around: Point): void;
  click(at: Point): void;
  /** After a `click` for its first press, and none for its second. */
  doubleClick(): void;
}

/** Reads a mouse, a touchpad or fingers, until the signal aborts. */
export function listenForGestures(canvas: HTMLCanvasElement, on: Gestures, signal: AbortSignal): void {
  const pointers = new Map<number, Point>();
  let dragged = false;
  const placeOf = (event: MouseEvent) => ({ x: event.offsetX, y: event.offsetY });
  const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);

  const press = (event: PointerEvent) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    dragged = pointers.size > 0;
    pointers.set(event.pointerId, placeOf(event));
  };
  const move = (event: PointerEvent) => {
    const from = pointers.get(event.pointerId);
    const to = placeOf(event);
    if (!from || (!dragged && distance(from, to) < SLOP_PIXELS)) return;
    dragged = true;
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
    pointers.set(event.pointerId, to);
    if (!other) on.pan(to.x - from.x, to.y - from.y);
    else if (distance(from, other) > 0) on.zoom(distance(to, other) / distance(from, other), other);
  };
  const release = (event: PointerEvent) => pointers.delete(event.pointerId);
  const click = (event: MouseEvent) => {
    if (dragged) return;
    // The target may have flown on by the second press, so the first one chooses.
    if (event.detail === 2) on.doubleClick();
    else if (event.detail < 2) on.click(placeOf(event));
  };
  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * (WHEEL_PIXELS[event.deltaMode] ?? 1) * (event.ctrlKey ? 5 : 1);
    on.zoom(2 ** (-Math.min(Math.max(pixels, -300), 300) / 350), placeOf(event));
  };

  canvas.addEventListener("pointerdown", press, { signal });
  canvas.addEventListener("pointermove", move, { signal });
  canvas.addEventListener("pointerup", release, { signal });
  canvas.addEventListener("pointercancel", release, { signal });
  canvas.addEventListener("click", click, { signal });
  canvas.addEventListener("wheel", wheel, { signal, passive: false });
}
