import type { LogEntry, Save, World } from "@tactus/client/api";
import { useRef } from "preact/hooks";
import { allPages, useSession } from "../app/session.ts";
import { usePoll } from "../ui/hooks.ts";

const POLL_MS = 1000;
const MAX_PAGES = 10;
/** How often to look for the entry that began an epoch, which the log gets a moment later. */
const MAX_READS = 5;
/** What the admin log says of an epoch that goes on from the one before. A restore's does not. */
const CONTINUED = /^the world was (recovered at|upgraded to built-in)/;

/** The saves that were made on the way to a world's present, through any crashes but since the last restore. */
export function useTimelineSaves({ name, epoch }: World, saves: readonly Save[]): Save[] {
  const { api } = useSession();
  const reads = useRef({ epoch, left: MAX_READS, recoveries: [] as LogEntry[] });
  usePoll(async (signal) => {
    if (reads.current.epoch !== epoch) reads.current = { epoch, left: MAX_READS, recoveries: [] };
    const read = reads.current;
    if (read.left === 0 || !saves.some((save) => save.epoch < epoch && !save.ofDeletedWorld)) return;
    const pages = await allPages(MAX_PAGES, (paging) =>
      api.worlds.listLogEntries({ parent: name, category: "world", ...paging }, { signal }),
    );
    const entries = pages.flatMap((page) => page.logEntries);
    read.recoveries = entries.filter(({ message }) => CONTINUED.test(message));
    read.left = entries.some((entry) => entry.epoch === epoch) ? 0 : read.left - 1;
  }, POLL_MS);

  // A crash can take back the last ticks before it, and so a save that was made in them.
  const isOnTheWay = (save: Save) => {
    const later = reads.current.recoveries.filter((entry) => entry.epoch > save.epoch);
    return BigInt(later.length) === epoch - save.epoch && later.every(({ tick }) => save.tick <= tick);
  };
  return saves.filter(isOnTheWay);
}
