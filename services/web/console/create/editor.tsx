import type { ComponentChildren, JSX, RefObject } from "preact";
import { useMemo, useState } from "preact/hooks";
import { offsetOf, type SceneFault } from "./scene_faults.ts";

/** As in create.css. */
const LINE_PIXELS = 20;
/** Only lines near the window are coloured, so a large scene is as quick to edit as a small one. */
const LINES_DRAWN = 120;
const MAX_COLOURED_LENGTH = 1000;

const TOKEN = /(?<comment>(?<=^|\s)#.*)|(?<key>\b[\w-]+(?=:(?:\s|$)))|(?<number>(?<![\w.])-?\d[\w.]*)/g;

function colour(line: string): ComponentChildren {
  if (line.length > MAX_COLOURED_LENGTH) return line;
  const parts: ComponentChildren[] = [];
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    const kind = match.groups?.comment ? "comment" : match.groups?.key ? "key" : "number";
    parts.push(line.slice(end, match.index), <span class={`yaml-${kind}`}>{match[0]}</span>);
    end = match.index + match[0].length;
  }
  return [...parts, line.slice(end)];
}

/** Puts the caret on a fault, and scrolls to it. */
export function revealFault(area: HTMLTextAreaElement, fault: SceneFault): void {
  const offset = offsetOf(area.value, fault);
  area.focus();
  area.setSelectionRange(offset, offset);
  area.scrollTop = (fault.line ?? 1) * LINE_PIXELS - area.clientHeight / 2;
}

interface EditorProps {
  text: string;
  faults: readonly SceneFault[];
  area: RefObject<HTMLTextAreaElement | null>;
  onInput: (text: string) => void;
}

/** A plain text area with invisible letters, over a coloured and numbered copy of them. */
export function Editor({ text, faults, area, onInput }: EditorProps): JSX.Element {
  const [scroll, setScroll] = useState({ top: 0, left: 0 });
  const lines = useMemo(() => text.split("\n"), [text]);
  const first = Math.max(Math.floor(scroll.top / LINE_PIXELS) - 1, 0);
  return (
    <div class="editor">
      <div aria-hidden="true" style={{ transform: `translateY(${first * LINE_PIXELS - scroll.top}px)` }}>
        {lines.slice(first, first + LINES_DRAWN).map((line, i) => {
          const number = first + i + 1;
          const fault = faults.find((each) => each.line === number);
          return (
            <div key={number} class={`editor-line ${fault ? "faulty" : ""}`}>
              <span class="editor-number">{number}</span>
              <span class="editor-text">
                <span style={{ marginLeft: `${-scroll.left}px` }}>{colour(line)}</span>
                {fault && <span class="editor-fault">{fault.message}</span>}
              </span>
            </div>
          );
        })}
      </div>
      <textarea
        ref={area}
        aria-label="Scene"
        aria-invalid={faults.length > 0}
        placeholder="Paste a scene in YAML, or choose an example"
        wrap="off"
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        onScroll={({ currentTarget }) =>
          setScroll({ top: currentTarget.scrollTop, left: currentTarget.scrollLeft })
        }
      />
    </div>
  );
}
