import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

interface ActionButtonProps {
  label: string;
  onChange: (held: boolean) => void;
}

/** A thumb's button, which is held until the finger that pressed it lifts. */
export function ActionButton({ label, onChange }: ActionButtonProps): JSX.Element {
  const [held, setHeld] = useState(false);
  const hold = (down: boolean) => {
    setHeld(down);
    onChange(down);
  };
  useEffect(() => () => onChange(false), []);
  return (
    <div
      class={`stick stick-aim action ${held ? "held" : ""}`}
      role="application"
      aria-label={label}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        hold(true);
      }}
      onLostPointerCapture={() => hold(false)}
      onContextMenu={(event) => event.preventDefault()}
    >
      <span>{label}</span>
    </div>
  );
}
