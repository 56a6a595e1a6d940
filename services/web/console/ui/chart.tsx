import type { JSX } from "preact";

/** With this many the line is as wide as the chart. */
const MIN_POINTS = 10;
const HEIGHT = 40;

interface ChartProps {
  title: string;
  /** Oldest first. */
  values: readonly number[];
  format: (value: number) => string;
}

/** The newest value over a line of the recent ones, on an axis from 0. */
export function Chart({ title, values, format }: ChartProps): JSX.Element {
  const newest = values.at(-1);
  const peak = Math.max(0, ...values);
  const last = Math.max(values.length, MIN_POINTS) - 1;
  const first = last + 1 - values.length;
  const line = values.map(
    (value, i) => `${first + i},${HEIGHT - 1 - (peak > 0 ? value / peak : 0) * (HEIGHT - 6)}`,
  );
  return (
    <figure class="chart" aria-label={title}>
      <figcaption>
        <span>{title}</span>
        <strong>{newest === undefined ? "–" : format(newest)}</strong>
      </figcaption>
      <svg viewBox={`0 0 ${last} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
        <polygon points={`${first},${HEIGHT} ${line.join(" ")} ${last},${HEIGHT}`} />
        <polyline points={line.join(" ")} />
      </svg>
      <small>{newest === undefined ? "measuring" : `peak ${format(peak)}`}</small>
    </figure>
  );
}
