/** A colour, for a canvas's styles and for its pixels. */
export interface Ink {
  readonly css: string;
  /** As a little-endian word of ImageData, with no alpha. */
  readonly pixel: number;
}

function ink(red: number, green: number, blue: number): Ink {
  return { css: `rgb(${red} ${green} ${blue})`, pixel: red | (green << 8) | (blue << 16) };
}

export const STAGE = {
  outside: "#090b0f",
  ground: "#0f1219",
  grid: "#171b25",
  axis: "#1f2532",
  bounds: "#30384b",
  obstacle: "#222838",
  obstacleEdge: "#434d66",
  sceneryEdge: "#66739a",
  text: "#e9ebf1",
  muted: "#98a0b3",
  selected: "#ffb454",
  followed: "#7cd4ff",
  good: "#5ad69a",
  bad: "#ff7a85",
} as const;

export const NEUTRAL = ink(152, 160, 179);
export const WHITE = ink(244, 246, 250);
export const CONTACT = ink(255, 46, 99);

const DIMMED = new Map<Ink, Ink>();

/** Half-way to the colour of the ground. */
export function dimmed(bright: Ink): Ink {
  let dim = DIMMED.get(bright);
  if (!dim) {
    const mix = (shift: number, ground: number) => (((bright.pixel >> shift) & 255) + ground) >> 1;
    dim = ink(mix(0, 15), mix(8, 18), mix(16, 25));
    DIMMED.set(bright, dim);
  }
  return dim;
}

const SERIES = [
  ink(102, 199, 255),
  ink(255, 133, 122),
  ink(110, 222, 165),
  ink(196, 161, 255),
  ink(255, 212, 107),
  ink(255, 148, 206),
  ink(94, 226, 222),
  ink(196, 224, 110),
];

/** Tells prototypes or teams apart by their number. */
export function seriesInk(index: number): Ink {
  return SERIES[Math.abs(index) % SERIES.length] ?? NEUTRAL;
}

/** Those of the series that cannot be taken for the colour of a selection, or of harm. */
const PLAYER_SERIES = [6, 0, 3, 2, 5, 7];

export function playerInk(player: bigint): Ink {
  return seriesInk(PLAYER_SERIES[Number(player % BigInt(PLAYER_SERIES.length))] ?? 0);
}

/** How many directions are drawn differently. A power of two. */
export const HEADINGS = 64;

/** The nearest of HEADINGS to an angle in radians. */
export function headingIndex(angle: number): number {
  return Math.round((angle * HEADINGS) / (2 * Math.PI)) & (HEADINGS - 1);
}

const WHEEL = Array.from({ length: HEADINGS }, (_, index) => {
  const wave = (phase: number) => Math.cos(2 * Math.PI * (index / HEADINGS + phase));
  return ink(
    Math.round(168 + 87 * wave(0)),
    Math.round(176 + 52 * wave(0.64)),
    Math.round(182 + 73 * wave(0.42)),
  );
});

export function headingInk(index: number): Ink {
  return WHEEL[index] ?? NEUTRAL;
}
