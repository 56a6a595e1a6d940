#pragma once

#include <algorithm>
#include <cstdint>

namespace tactus::netplay {

// Which of the latest snapshots a client has decoded, and so which can be baselines where some are lost.
struct SnapshotReceipts {
  // How many before the newest it tells of.
  static constexpr uint64_t kDepth = 7;
  static constexpr uint8_t kNone = (1 << kDepth) - 1;

  // An older one than it tells of is ignored.
  void Add(uint64_t sequence) {
    if (sequence > newest) {
      const uint64_t skipped = std::min(sequence - newest - 1, kDepth);
      const unsigned older = unsigned{missing} << 1 | (newest == 0 ? 1 : 0);
      missing = static_cast<uint8_t>((older << skipped | ((1u << skipped) - 1)) & kNone);
      newest = sequence;
    } else if (sequence < newest && newest - sequence <= kDepth) {
      missing = static_cast<uint8_t>(missing & ~(1u << (newest - sequence - 1)));
    }
  }

  // Calls `visit` with each sequence number, oldest first.
  template <class Fn>
  void ForEach(Fn visit) const {
    for (uint64_t age = kDepth; age > 0; --age) {
      if (age < newest && (missing >> (age - 1) & 1) == 0) visit(newest - age);
    }
    if (newest != 0) visit(newest);
  }

  friend bool operator==(SnapshotReceipts, SnapshotReceipts) = default;

  // 0 for none.
  uint64_t newest = 0;
  // Bit i is set unless it has the snapshot i + 1 before the newest.
  uint8_t missing = kNone;
};

}  // namespace tactus::netplay
