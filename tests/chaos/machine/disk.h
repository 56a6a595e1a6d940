// The one disk of a run, under the real SQLite. What has not been synced can be lost or torn.
#pragma once

#include "tests/chaos/machine/kernel.h"

namespace tactus::chaos {

struct DiskTrouble {
  Duration longest_sync{};
  // Syncs do not finish before then.
  Duration stalled_until{};
  // Until then, one in so many reads, writes and syncs fails.
  Duration failing_until{};
  int64_t fail_one_in = 1;
  // Writes that would grow a file fail until then.
  Duration full_until{};
};

// Makes it SQLite's default file system. Change the result at any time.
DiskTrouble& MountDisk();
// Lets go of the files and locks of a process that was killed.
void CloseFilesOf(const Process& process);
// Every process with an open file must have been killed.
void CutPower();

}  // namespace tactus::chaos
