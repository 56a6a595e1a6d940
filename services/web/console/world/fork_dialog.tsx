import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { goTo } from "../app/route.ts";
import { useSession } from "../app/session.ts";
import { Dialog, NameField } from "../ui/dialog.tsx";
import { formatCount } from "../ui/format.ts";
import { announce } from "../ui/toasts.tsx";

interface ForkDialogProps {
  id: string;
  /** Unset for the present. */
  tick: number | undefined;
  onClose: () => void;
}

export function ForkDialog({ id, tick, onClose }: ForkDialogProps): JSX.Element {
  const { api } = useSession();
  const [name, setName] = useState(`${id.slice(0, 46)}-${tick ?? "fork"}`);
  const fork = async () => {
    const world = await api.worlds.forkWorld({
      name: `worlds/${id}`,
      worldId: name,
      tick: tick === undefined ? undefined : BigInt(tick),
    });
    announce(`Forked ${id} at tick ${formatCount(world.tick)}`);
    goTo({ page: "world", world: name });
  };
  return (
    <Dialog
      title={tick === undefined ? `Fork ${id}` : `Fork ${id} at tick ${formatCount(tick)}`}
      action="Fork"
      onConfirm={fork}
      onClose={onClose}
    >
      <p class="muted">A new world starts from that exact state. This one goes on as it is.</p>
      <NameField label="Name" value={name} onInput={setName} />
    </Dialog>
  );
}
