import { Fragment, type JSX } from "preact";
import { Dialog } from "../ui/dialog.tsx";

/** The keys, and what they do. */
export type KeyHelp = readonly (readonly [readonly string[], string])[];

export function KeyList({ help }: { help: KeyHelp }): JSX.Element {
  return (
    <dl class="keys">
      {help.map(([keys, meaning]) => (
        <Fragment key={meaning}>
          <dt>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dt>
          <dd>{meaning}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

const HELP: KeyHelp = [
  [["←", "↑", "↓", "→"], "Pan, or drag"],
  [["+", "-"], "Zoom, or scroll"],
  [["0"], "Show the whole world"],
  [["C"], "Show or hide contacts"],
  [["N", "P"], "Select the next or previous, or click"],
  [["F"], "Follow the selection, or double-click"],
  [["Esc"], "Stop following, then deselect"],
  [["Space"], "Pause or resume"],
  [[",", "."], "Go a tick back or forward"],
  [["[", "]"], "Go a second back or forward"],
  [["L"], "Return to the present"],
  [["S"], "Save"],
];

export function KeysDialog({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <KeyList help={HELP} />
    </Dialog>
  );
}
