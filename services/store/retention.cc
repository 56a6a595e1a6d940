#include "services/store/retention.h"

namespace tactus {
namespace {

// The newest, and one to fall back on.
constexpr size_t kAlwaysKept = 2;

// The one in the middle whose loss leaves the shortest gap, or else the oldest.
size_t LeastNeeded(const std::vector<RetainedCheckpoint>& kept) {
  const auto gap = [&](size_t i) { return kept[i + 1].record.frame - kept[i - 1].record.frame; };
  size_t best = 0;
  for (size_t i = 1; i + kAlwaysKept < kept.size(); ++i) {
    if (best == 0 || gap(i) < gap(best)) best = i;
  }
  return best;
}

// What would be left with every checkpoint in the middle gone, or with none.
int64_t TotalBytes(const std::vector<RetainedCheckpoint>& kept, bool thinned) {
  int64_t total = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    const bool in_middle = i > 0 && i + kAlwaysKept < kept.size();
    total += kept[i].journal_bytes + (thinned && in_middle ? 0 : kept[i].record.size_bytes);
  }
  return total;
}

}  // namespace

std::vector<int64_t> CheckpointsToDrop(std::vector<RetainedCheckpoint> checkpoints,
                                       const Retention& retention) {
  std::vector<int64_t> dropped;
  const auto drop = [&](size_t i) {
    dropped.push_back(checkpoints[i].record.frame);
    if (i > 0) checkpoints[i - 1].journal_bytes += checkpoints[i].journal_bytes;
    checkpoints.erase(checkpoints.begin() + static_cast<ptrdiff_t>(i));
  };
  while (checkpoints.size() > kAlwaysKept) {
    const bool oldest_is_spare =
        checkpoints.back().record.tick - checkpoints[1].record.tick >= retention.ticks;
    if (oldest_is_spare || TotalBytes(checkpoints, /*thinned=*/true) > retention.max_bytes) {
      drop(0);
    } else if (checkpoints.size() > kMaxCheckpoints ||
               TotalBytes(checkpoints, /*thinned=*/false) > retention.max_bytes) {
      drop(LeastNeeded(checkpoints));
    } else {
      break;
    }
  }
  return dropped;
}

}  // namespace tactus
