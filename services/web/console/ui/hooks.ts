import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** A box that always holds the newest value, for a callback that outlives a render. */
export function useLatest<T>(value: T): { readonly current: T } {
  const box = useRef(value);
  box.current = value;
  return box;
}

/** Renders again at an interval, to show something that changes by itself. */
export function useRefresh(intervalMs: number): void {
  const [, setCount] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setCount((count) => count + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
}

export interface Polled<T> {
  /** The last answer, which a failure leaves in place. */
  value?: T;
  /** Why the last attempt failed, if it did. */
  error?: unknown;
  /** Asks again at once, and drops any answer that is on its way. */
  refresh(): void;
  /** The same after a change of our own, which `value` takes at once: the next answer may be long in coming. */
  amend(change: (value: T) => T): void;
}

/** Asks again and again, one call at a time, while the page can be seen. */
export function usePoll<T>(ask: (signal: AbortSignal) => Promise<T>, intervalMs: number): Polled<T> {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const latestAsk = useLatest(ask);
  useEffect(() => {
    const abort = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const poll = async (first: boolean) => {
      try {
        if (first || !document.hidden) {
          const value = await latestAsk.current(abort.signal);
          if (!abort.signal.aborted) setState({ value });
        }
      } catch (error) {
        if (!abort.signal.aborted) setState(({ value }) => ({ value, error }));
      }
      if (!abort.signal.aborted) timer = setTimeout(poll, intervalMs, false);
    };
    void poll(true);
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [round, intervalMs]);
  const refresh = useCallback(() => setRound((count) => count + 1), []);
  const amend = (change: (value: T) => T) => {
    setState((last) => (last.value === undefined ? last : { ...last, value: change(last.value) }));
    refresh();
  };
  return { ...state, refresh, amend };
}

/** Whether a key is meant for a field, a control or a dialog, and so is no shortcut. */
export function isSpokenFor(event: KeyboardEvent): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return true;
  // The focus can be outside an open dialog, as when the control that had it has gone.
  if (document.querySelector("dialog[open]")) return true;
  if (!(event.target instanceof Element)) return false;
  if (event.target.closest("input:not([type=range]), textarea, select")) return true;
  if (event.key.startsWith("Arrow")) return event.target.matches("input");
  return (event.key === " " || event.key === "Enter") && event.target.matches("button, a, summary");
}

/**
 * Takes the focus from a control once the pointer has used it, or else Space would use it again in place of being a
 * shortcut. One that is reached by the keyboard keeps the focus.
 */
export function releaseClickedControls(): void {
  let byPointer = false;
  const release = (selector: string) => () => {
    const focused = document.activeElement;
    if (byPointer && focused instanceof HTMLElement && focused.matches(selector)) focused.blur();
  };
  const note = (event: Event) => {
    byPointer = event.type === "pointerdown";
  };
  // These run before the controls' own listeners, so a dialog does not give the focus back to its button.
  addEventListener("pointerdown", note, true);
  addEventListener("keydown", note, true);
  addEventListener("click", release("button, a, summary"), true);
  addEventListener("change", release("select"), true);
}

/** Shortcuts, by KeyboardEvent.key. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  const latest = useLatest(actions);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const action = latest.current[event.key];
      if (!action || isSpokenFor(event)) return;
      event.preventDefault();
      // Space switches something on and off, and may still be held from pressing a dialog's button.
      if (!event.repeat || event.key !== " ") action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Tactus`;
  }, [title]);
}
