import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Axes } from "./controls.ts";

/** As shares of a stick's radius: a thumb nearer the centre than the first does nothing, and the second is full tilt. */
const DEAD_ZONE = 0.15;
const FULL_TILT = 0.6;

/** Whether the player uses a touch screen. On a device that has keys too, the last that was used decides. */
export function useTouch(): boolean {
  const [touch, setTouch] = useState(() => matchMedia("(pointer: coarse)").matches);
  useEffect(() => {
    const abort = new AbortController();
    const options = { signal: abort.signal };
    // On a press, the page would move under the finger.
    addEventListener("pointerup", (event) => event.pointerType === "touch" && setTouch(true), options);
    addEventListener("keydown", (event) => /^Key[WASD]$/.test(event.code) && setTouch(false), options);
    return () => abort.abort();
  }, []);
  return touch;
}

interface StickProps {
  kind: "move" | "aim";
  label: string;
  onTilt: (axes: Axes) => void;
}

/** A thumb stick, which follows the finger that pressed it until that lifts. */
export function Stick({ kind, label, onTilt }: StickProps): JSX.Element {
  const [[x, y], setAxes] = useState<Axes>([0, 0]);
  const tilt = (axes: Axes) => {
    setAxes(axes);
    onTilt(axes);
  };
  useEffect(() => () => onTilt([0, 0]), []);
  const follow = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const stick = event.currentTarget;
    if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const { left, top, width } = stick.getBoundingClientRect();
    const east = (2 * (event.clientX - left)) / width - 1;
    const north = 1 - (2 * (event.clientY - top)) / width;
    const length = Math.hypot(east, north);
    const scale = 1 / Math.max(length, FULL_TILT);
    tilt(length < DEAD_ZONE ? [0, 0] : [east * scale, north * scale]);
  };
  return (
    <div
      class={`stick stick-${kind}`}
      role="application"
      aria-label={label}
      onPointerDown={follow}
      onPointerMove={follow}
      onLostPointerCapture={() => tilt([0, 0])}
      onContextMenu={(event) => event.preventDefault()}
    >
      <span style={{ translate: `${60 * x}% ${-60 * y}%` }}>{label}</span>
    </div>
  );
}
