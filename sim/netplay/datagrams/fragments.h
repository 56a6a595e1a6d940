// Snapshots that take several packets. Each group of pieces can have one more, their exclusive or, from which
// any one of them is rebuilt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/netplay/datagrams/packet.h"

namespace tactus::netplay {

// It leaves room in a packet for the fragment's own numbers and an acknowledgement.
inline constexpr size_t kMaxPieceBytes = 1120;
inline constexpr size_t kPiecesPerParity = 8;
// A larger snapshot goes on the stream.
inline constexpr size_t kMaxSnapshotPieces = 64;
inline constexpr size_t kMaxLooseSnapshotBytes = kMaxSnapshotPieces * kMaxPieceBytes;

constexpr size_t PieceCount(size_t whole_bytes) {
  return (whole_bytes + kMaxPieceBytes - 1) / kMaxPieceBytes;
}

// Calls `take` with the index and the bytes of each piece, and then of each parity if those are wanted.
void SplitSnapshot(std::string_view whole, bool with_parity,
                   FunctionRef<void(size_t, std::string_view)> take);

// Puts snapshots together again. It gives each at most once, and never one that is older than the last.
class Reassembler {
 public:
  // How many it works on at once. A newer one takes the place of the oldest.
  static constexpr size_t kMaxUnfinished = 4;

  // Gives the snapshot if this fragment completes it. That lasts until the next call.
  Result<std::optional<std::string_view>> Add(const Fragment& fragment);

 private:
  struct Unfinished {
    uint64_t snapshot = 0;
    size_t whole_bytes = 0;
    // The pieces and then the parities, each padded to the size of the first.
    std::string bytes;
    std::vector<bool> present;
  };

  // Null if the fragment's snapshot is older than all those in hand, and there is no room.
  Unfinished* Find(const Fragment& fragment);
  // Rebuilds what it can, and returns whether it then has every piece.
  static bool Complete(Unfinished& snapshot);

  // Oldest first.
  std::vector<Unfinished> unfinished_;
  uint64_t last_given_ = 0;
  std::string whole_;
};

}  // namespace tactus::netplay
