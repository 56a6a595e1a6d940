import type { World } from "@tactus/client/api";
import type { JSX } from "preact";
import { idOf, useSession } from "../app/session.ts";
import { useEpochCheck } from "../app/world.ts";
import { Dialog } from "../ui/dialog.tsx";
import { announce } from "../ui/toasts.tsx";

interface DeleteDialogProps {
  world: World;
  onDeleted: () => void;
  onClose: () => void;
}

export function DeleteDialog({ world, onDeleted, onClose }: DeleteDialogProps): JSX.Element {
  const { api } = useSession();
  const id = idOf(world.name);
  const checkEpoch = useEpochCheck(world);
  const remove = async () => {
    await checkEpoch();
    await api.worlds.deleteWorld({ name: world.name });
    announce(`Deleted ${id}`);
    onDeleted();
  };
  return (
    <Dialog title={`Delete ${id}?`} action="Delete" danger onConfirm={remove} onClose={onClose}>
      <p class="muted">
        Its players are disconnected, and its past and its log are gone for good. Its saves stay.
      </p>
    </Dialog>
  );
}
