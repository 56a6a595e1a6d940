import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain } from "../app/errors.ts";
import { NAME, NAME_RULE } from "../app/route.ts";
import { Button } from "./button.tsx";
import { announceFailure } from "./toasts.tsx";

interface DialogProps {
  title: string;
  /** The label of its button. Without one it only informs. */
  action?: string;
  danger?: boolean;
  /** In place of "Cancel". */
  cancel?: string;
  /** What to say until an attempt fails. */
  failure?: string;
  /** If this throws, the dialog stays and says why. */
  onConfirm?: () => Promise<void>;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog(props: DialogProps): JSX.Element {
  const { title, action, danger, cancel = "Cancel", onConfirm, onClose, children } = props;
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const failure = refusal ?? props.failure;
  useLayoutEffect(() => element.current?.showModal(), []);
  // Closing the element, and not just removing it, gives the focus back.
  const close = () => element.current?.close();

  const submit = async (event: Event) => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    try {
      await onConfirm?.();
      close();
    } catch (error) {
      // The user may have closed it meanwhile.
      if (!element.current?.open) return announceFailure(error);
      setRefusal(explain(error));
      setBusy(false);
      element.current.querySelector("input")?.focus();
    }
  };

  return (
    <dialog ref={element} aria-labelledby={titleId} onClose={onClose}>
      <form onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        {failure && (
          <p class="failure" role="alert">
            {failure}
          </p>
        )}
        <div class="row end">
          <Button onClick={close}>{action ? cancel : "Close"}</Button>
          {action && (
            <Button submit tone={danger ? "danger" : "primary"} busy={busy}>
              {action}
            </Button>
          )}
        </div>
      </form>
    </dialog>
  );
}

interface NameFieldProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
}

/** For the name of a world or a save. */
export function NameField({ label, value, onInput }: NameFieldProps): JSX.Element {
  const id = useId();
  const wrong = value !== "" && !NAME.test(value);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        required
        value={value}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        aria-invalid={wrong}
        aria-describedby={`${id}-rule`}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      <small id={`${id}-rule`} class={wrong ? "wrong" : ""}>
        {NAME_RULE}
      </small>
    </div>
  );
}
