import type { World } from "@tactus/client/api";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Chart } from "../ui/chart.tsx";
import { formatBytes, formatMilliseconds } from "../ui/format.ts";

const CHART_POINTS = 60;
/** Answers that come sooner than this after the last, as after a click, are not charted. */
const MIN_GAP_MS = 800;

interface Sample {
  tickMs: number;
  bytesPerSecond: number;
}

/** About a minute of the server's figures for a world: a point for each answer of GetWorld. */
export function Charts({ world }: { world: World }): JSX.Element {
  const [samples, setSamples] = useState<Sample[]>([]);
  const last = useRef<{ at: number; sent: number; tick: bigint }>(undefined);
  useEffect(() => {
    const before = last.current;
    const now = { at: performance.now(), sent: Number(world.stats?.sentBytes ?? 0), tick: world.tick };
    if (before && now.at - before.at < MIN_GAP_MS) return;
    last.current = now;
    if (!before) return;
    const sample = {
      tickMs: now.tick === before.tick ? 0 : (world.stats?.meanTickSeconds ?? 0) * 1e3,
      // The total starts again when another server takes the world up.
      bytesPerSecond: (Math.max(now.sent - before.sent, 0) * 1e3) / (now.at - before.at),
    };
    setSamples((all) => [...all, sample].slice(-CHART_POINTS));
  }, [world]);
  return (
    <div class="charts">
      <Chart title="Tick time" values={samples.map(({ tickMs }) => tickMs)} format={formatMilliseconds} />
      <Chart
        title="Sent to clients"
        values={samples.map(({ bytesPerSecond }) => bytesPerSecond)}
        format={(rate) => `${formatBytes(rate)}/s`}
      />
    </div>
  );
}
