import type { JSX } from "preact";
import { formatClock, formatCount } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";

const LABEL_STEPS_IN_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 6 * 3600, 24 * 3600];
const MAX_LABELS = 7;

interface TimelineProps {
  oldest: number;
  newest: number;
  tickRate: number;
  /** The tick of the past that is asked for, if any. */
  tick: number | undefined;
  saves: readonly { id: string; tick: number }[];
  /** With nothing, for the present. */
  onSeek: (tick: number | undefined) => void;
}

/** Round times between two others, in seconds. */
function labelTimes(from: number, to: number): number[] {
  const step = LABEL_STEPS_IN_SECONDS.find((each) => (to - from) / each < MAX_LABELS) ?? to - from;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** The retained ticks. An invisible slider on top takes the pointer and the keys. */
export function Timeline({ oldest, newest, tickRate, tick, saves, onSeek }: TimelineProps): JSX.Element {
  const value = Math.min(Math.max(tick ?? newest, oldest), newest);
  const place = (at: number) => `${newest > oldest ? (100 * (at - oldest)) / (newest - oldest) : 100}%`;
  return (
    <div class={`timeline ${tick === undefined ? "" : "past"}`}>
      <div class="track" aria-hidden="true">
        <div class="track-fill" style={{ width: place(value) }} />
        {labelTimes(oldest / tickRate, newest / tickRate).map((seconds) => (
          <small key={seconds} class="track-time figures" style={{ left: place(seconds * tickRate) }}>
            {formatClock(seconds)}
          </small>
        ))}
        {saves
          .filter((save) => save.tick >= oldest && save.tick <= newest)
          .map((save) => (
            <span key={save.id} class="track-save" style={{ left: place(save.tick) }}>
              <Icon name="save" />
            </span>
          ))}
        <div class="track-thumb" style={{ left: place(value) }} />
      </div>
      <input
        type="range"
        aria-label="Timeline"
        aria-valuetext={tick === undefined ? "The present" : `Tick ${formatCount(tick)}`}
        min={oldest}
        max={newest}
        value={value}
        disabled={newest === oldest}
        onInput={({ currentTarget: { valueAsNumber } }) =>
          onSeek(valueAsNumber < newest ? valueAsNumber : undefined)
        }
      />
    </div>
  );
}
