import { Code } from "@tactus/client";
import type { Save, World } from "@tactus/client/api";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { codeOf, explain } from "../app/errors.ts";
import { freeName } from "../app/route.ts";
import { idOf, useSession } from "../app/session.ts";
import { useEpochCheck } from "../app/world.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, NameField } from "../ui/dialog.tsx";
import { formatBytes, formatCount, formatMoment } from "../ui/format.ts";
import { type Polled, usePoll } from "../ui/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { announce } from "../ui/toasts.tsx";

const POLL_MS = 5000;

function dateOf({ createTime }: Save): Date {
  return new Date(Number(createTime?.seconds ?? 0) * 1e3 + (createTime?.nanos ?? 0) / 1e6);
}

/** Newest first. One page holds all that a world can have by default. */
export function useSaves(id: string): Polled<Save[]> {
  const { api, isAdmin } = useSession();
  return usePoll(async (signal) => {
    if (!isAdmin) return [];
    try {
      const { saves } = await api.saves.listSaves({ parent: `worlds/${id}`, pageSize: 1000 }, { signal });
      return saves.sort((a, b) => dateOf(b).getTime() - dateOf(a).getTime());
    } catch (error) {
      // Neither the world nor a save of it is left.
      if (codeOf(error) === Code.NotFound) return [];
      throw error;
    }
  }, POLL_MS);
}

interface SaveDialogProps {
  world: World;
  saves: Polled<Save[]>;
  onSaved: () => void;
  onClose: () => void;
}

export function SaveDialog({ world, saves, onSaved, onClose }: SaveDialogProps): JSX.Element {
  const { api } = useSession();
  const checkEpoch = useEpochCheck(world);
  const [name, setName] = useState(freeName("save", saves.value?.map((save) => idOf(save.name)) ?? []));
  const save = async () => {
    await checkEpoch();
    const { tick } = await api.saves.createSave({ parent: world.name, saveId: name });
    announce(`Saved tick ${formatCount(tick)} as ${name}`);
    saves.refresh();
    onSaved();
  };
  return (
    <Dialog title={`Save ${idOf(world.name)}`} action="Save" onConfirm={save} onClose={onClose}>
      <p class="muted">A save holds the whole world as it is now, and outlives it.</p>
      <NameField label="Name" value={name} onInput={setName} />
    </Dialog>
  );
}

interface SavesProps {
  saves: Polled<Save[]>;
  /** The world has been deleted. */
  gone?: boolean;
  onRestored: () => void;
}

export function Saves({ saves, gone, onRestored }: SavesProps): JSX.Element {
  const { api } = useSession();
  const [restoring, setRestoring] = useState<Save>();
  const [deleting, setDeleting] = useState<Save>();
  if (!saves.value && saves.error)
    return <Notice icon="alert" title="No saves" detail={explain(saves.error)} />;
  if (!saves.value) return <Notice title="Loading saves" />;
  if (saves.value.length === 0)
    return (
      <Notice
        icon="save"
        title="No saves yet"
        detail="Save the world, and you can put it back exactly as it was."
      />
    );

  const restore = async ({ name }: Save) => {
    const { tick } = await api.saves.restoreSave({ name });
    announce(`Restored ${idOf(name)}, at tick ${formatCount(tick)}`);
    onRestored();
  };
  const remove = async ({ name }: Save) => {
    await api.saves.deleteSave({ name });
    saves.amend((all) => all.filter((save) => save.name !== name));
  };
  return (
    <>
      <ul class="entries">
        {saves.value.map((save) => (
          <li key={save.name} class="row">
            <div class="grow">
              <strong>{idOf(save.name)}</strong>
              <p class="muted figures">Tick {formatCount(save.tick)}</p>
              <small>
                {formatMoment(dateOf(save))} · {formatBytes(Number(save.sizeBytes))}
                {save.ofDeletedWorld && !gone && " · of a deleted world"}
              </small>
            </div>
            <Button label={`Restore ${idOf(save.name)}`} onClick={() => setRestoring(save)}>
              Restore
            </Button>
            <Button
              icon="trash"
              tone="quiet"
              label={`Delete ${idOf(save.name)}`}
              onClick={() => setDeleting(save)}
            />
          </li>
        ))}
      </ul>
      {restoring && (
        <Dialog
          title={`Restore ${idOf(restoring.name)}?`}
          action="Restore"
          onConfirm={() => restore(restoring)}
          onClose={() => setRestoring(undefined)}
        >
          <p class="muted">
            The world {gone ? "comes back at" : "goes to"} tick {formatCount(restoring.tick)} for everyone,{" "}
            {restoring.paused ? "paused" : "running"}.
            {!gone && " Its present state and its timeline are lost, unless you save or fork it first."}
          </p>
        </Dialog>
      )}
      {deleting && (
        <Dialog
          title={`Delete ${idOf(deleting.name)}?`}
          action="Delete"
          danger
          onConfirm={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          <p class="muted">The save is gone for good.{!gone && " The world goes on as it is."}</p>
        </Dialog>
      )}
    </>
  );
}
