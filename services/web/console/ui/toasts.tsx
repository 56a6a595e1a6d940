import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { explain } from "../app/errors.ts";
import { Button } from "./button.tsx";

interface Toast {
  text: string;
  bad: boolean;
}

const MAX_TOASTS = 3;
const GOOD_MS = 3500;
const BAD_MS = 10_000;

let show: ((toast: Toast) => void) | undefined;

export function announce(text: string): void {
  show?.({ text, bad: false });
}

export function announceFailure(error: unknown): void {
  show?.({ text: explain(error), bad: true });
}

/** Where announcements appear. A page has one. */
export function Toasts(): JSX.Element {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const dismiss = (toast: Toast) => setToasts((all) => all.filter((other) => other !== toast));
  useLayoutEffect(() => {
    show = (toast) => {
      setToasts((all) => [...all.filter((other) => other.text !== toast.text), toast].slice(-MAX_TOASTS));
      setTimeout(dismiss, toast.bad ? BAD_MS : GOOD_MS, toast);
    };
  }, []);
  return (
    <div class="toasts" aria-live="polite">
      {toasts.map((toast) => (
        <div key={toast.text} class={`toast ${toast.bad ? "bad" : ""}`}>
          <span>{toast.text}</span>
          <Button icon="close" label="Dismiss" tone="quiet" onClick={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  );
}
