import type { JSX } from "preact";
import { useSession } from "../app/session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { announce } from "../ui/toasts.tsx";

interface DeleteDialogProps {
  id: string;
  onDeleted: () => void;
  onClose: () => void;
}

export function DeleteDialog({ id, onDeleted, onClose }: DeleteDialogProps): JSX.Element {
  const { api } = useSession();
  const remove = async () => {
    await api.worlds.deleteWorld({ name: `worlds/${id}` });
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
