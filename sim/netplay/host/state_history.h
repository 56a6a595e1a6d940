#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "sim/base/function_ref.h"
#include "sim/ecs/world_state.h"
#include "sim/ghosts/server/memory_loan.h"
#include "sim/netplay/diagnosis/state_dump.h"
#include "sim/netplay/host/frame_outbox.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// The server's last states, as they really were. Running frames again would not do, since the fault that is
// being looked for can give another result each time.
class StateHistory {
 public:
  // A world that is too large for every frame to fit keeps only those that are checked.
  static constexpr size_t kMaxBytes = size_t{128} << 20;
  // A dump of up to this size is replaced by a delta when the next is recorded. A larger one stays whole,
  // since its delta would cost the tick too much.
  static constexpr size_t kMaxSmallDumpBytes = size_t{256} << 10;
  // For a client to notice and say so, on top of the hash interval.
  static constexpr int32_t kSeconds = 2;

  struct Evidence {
    // Empty if no state that is kept differs.
    SharedBytes dump;
    bool exact = false;
  };

  // It keeps fewer states, or none, when the lender has no room for more.
  explicit StateHistory(std::shared_ptr<MemoryLender> lender = nullptr)
      : lender_(std::move(lender)), memory_(lender_) {}

  void Clear();
  void Record(const WorldState& state, bool checked);
  Evidence Examine(const DesyncNotice& notice);

 private:
  struct Entry {
    size_t byte_size() const { return dump == nullptr ? delta.size() : dump->byte_size(); }

    uint64_t frame = 0;
    // Null if `delta` makes it from the next entry's state. The newest entry always has one.
    std::unique_ptr<StateDump> dump;
    std::string delta;
    // These two are made when they are first needed.
    std::optional<uint64_t> fingerprint;
    SharedBytes encoded;
  };

  // Leaves a delta in the newest entry, and gives its dump, which now holds `state`.
  std::unique_ptr<StateDump> AdvanceNewest(const WorldState& state);
  // Calls visit(entry, its state) for entries_[oldest], and first for the later entries that it is rebuilt
  // from.
  void VisitBackTo(size_t oldest, FunctionRef<void(Entry&, const StateDump&)> visit);

  std::shared_ptr<MemoryLender> lender_;
  // For the dumps and deltas, which take `bytes_` in all.
  MemoryLoan memory_;
  size_t bytes_ = 0;
  // Oldest first.
  std::deque<Entry> entries_;
};

}  // namespace tactus::netplay
