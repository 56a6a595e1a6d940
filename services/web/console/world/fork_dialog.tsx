import type { World } from "@tactus/client/api";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { goTo } from "../app/route.ts";
import { idOf, useSession } from "../app/session.ts";
import { useEpochCheck } from "../app/world.ts";
import { Dialog, NameField } from "../ui/dialog.tsx";
import { formatCount } from "../ui/format.ts";
import { announce } from "../ui/toasts.tsx";

interface ForkDialogProps {
  world: World;
  /** Unset for the present. Only its first value counts. */
  tick: number | undefined;
  onClose: () => void;
}

export function ForkDialog({ world, tick: shown, onClose }: ForkDialogProps): JSX.Element {
  const { api } = useSession();
  const id = idOf(world.name);
  const [tick] = useState(shown);
  const checkEpoch = useEpochCheck(world);
  const [name, setName] = useState(`${id.slice(0, 46)}-${tick ?? "fork"}`);
  const fork = async () => {
    await checkEpoch();
    const made = await api.worlds.forkWorld({
      name: world.name,
      worldId: name,
      tick: tick === undefined ? undefined : BigInt(tick),
    });
    announce(`Forked ${id} at tick ${formatCount(made.tick)}`);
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
