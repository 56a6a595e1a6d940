import type { JSX } from "preact";

/** Strokes on a square of 16. */
const PATHS = {
  alert: "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
  back: "M9.5 3.5 5 8l4.5 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  contact: "M8 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM2 11.5h12M8 11.5v2.5",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  fork: "M4.5 2.5v11M4.5 11c0-3.5 7-1.5 7-5.5v-3M9.5 4.5l2-2 2 2",
  gamepad:
    "M5 4.5h6a3.5 3.5 0 0 1 0 7c-1 0-1.5-1-3-1s-2 1-3 1a3.5 3.5 0 0 1 0-7zM5.2 6.7v2.4M4 7.9h2.4M10.2 8.6v.1M11.7 7.2v.1",
  history: "M2.5 8a5.5 5.5 0 1 0 1.7-4L2.5 5.6M2.5 2.6v3h3M8 5.2V8l2 1.3",
  key: "M7.5 8.5 13.5 2.5M11.5 4.5l2 2M5.3 7.7a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  keyboard: "M1.5 4h13v8h-13zM4.5 6.7v.1M8 6.7v.1M11.5 6.7v.1M5.5 9.5h5",
  minus: "M3.5 8h9",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3v10l8-5z",
  plus: "M8 3.5v9M3.5 8h9",
  pointer: "m3 2.5 10 4.3-4.5 1.7L6.8 13z",
  save: "M4 2.5h8v11l-4-3-4 3z",
  step: "M3.5 3.5v9L10 8zM12.5 3.5v9",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
