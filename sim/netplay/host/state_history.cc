#include "sim/netplay/host/state_history.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/netplay/host/stream_bytes.h"
#include "sim/systems/play_settings.h"

namespace tactus::netplay {

void StateHistory::Clear() {
  entries_.clear();
  bytes_ = 0;
  memory_.Set(0);
}

void StateHistory::Record(const WorldState& state, bool checked) {
  const Content& content = state.content();
  const auto frames = static_cast<size_t>(content.settings<PlaySettings>().hash_interval) +
                      static_cast<size_t>(kSeconds * content.settings().tick_rate);
  const size_t dump_bytes = entries_.empty() ? 0 : entries_.back().byte_size();
  const size_t room = entries_.empty() ? frames : kMaxBytes / std::max<size_t>(dump_bytes, 1);
  if (room < frames && !checked) return;
  const size_t count = entries_.size();
  std::unique_ptr<StateDump> dump;
  const auto drop_oldest = [&] {
    bytes_ -= entries_.front().byte_size();
    dump = std::move(entries_.front().dump);
    entries_.pop_front();
  };
  while (!entries_.empty() && (entries_.size() >= room || entries_.front().frame + frames <= state.frame()))
    drop_oldest();
  if (entries_.size() == count &&
      !memory_.Resize(bytes_ + (count == 0 ? state.memory_bytes() : dump_bytes)).ok()) {
    if (entries_.empty()) return;
    drop_oldest();
  }
  if (!entries_.empty() && dump_bytes <= kMaxSmallDumpBytes) {
    dump = AdvanceNewest(state);
  } else {
    if (dump == nullptr) dump = std::make_unique<StateDump>();
    dump->Capture(state);
  }
  bytes_ += dump->byte_size();
  memory_.Set(bytes_);
  entries_.push_back({state.frame(), std::move(dump)});
}

std::unique_ptr<StateDump> StateHistory::AdvanceNewest(const WorldState& state) {
  // The worlds that take turns on a thread share it, so it stays in the cache.
  thread_local StateDump captured;
  Entry& newest = entries_.back();
  std::unique_ptr<StateDump> dump = std::move(newest.dump);
  internal::PrefetchAll(dump->lanes());
  captured.Capture(state);
  newest.delta = captured.DeltaTo(*dump);
  bytes_ = bytes_ - dump->byte_size() + newest.byte_size();
  dump->CopyFrom(captured);
  if (captured.byte_size() > kMaxSmallDumpBytes) captured = StateDump();
  return dump;
}

void StateHistory::VisitBackTo(size_t oldest, FunctionRef<void(Entry&, const StateDump&)> visit) {
  size_t at = oldest;
  while (entries_[at].dump == nullptr) ++at;
  const StateDump* state = entries_[at].dump.get();
  visit(entries_[at], *state);
  for (StateDump rebuilt; at-- > oldest; state = &rebuilt) {
    rebuilt = state->ApplyDelta(entries_[at].delta);
    visit(entries_[at], rebuilt);
  }
}

StateHistory::Evidence StateHistory::Examine(const DesyncNotice& notice) {
  uint64_t first_unproven = notice.first.frame;
  for (size_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    const uint64_t frame = entry.frame;
    if (frame < notice.first.frame || frame - notice.first.frame >= notice.fingerprints.size()) continue;
    if (!entry.fingerprint) {
      // The states that are rebuilt on the way get theirs too, so that each is rebuilt once.
      VisitBackTo(i, [&](Entry& other, const StateDump& state) {
        if (!other.fingerprint) other.fingerprint = state.Fingerprint();
      });
    }
    if (entry.fingerprint == notice.fingerprints[static_cast<size_t>(frame - notice.first.frame)]) {
      first_unproven = frame + 1;
      continue;
    }
    if (entry.encoded == nullptr) {
      VisitBackTo(i, [&](Entry& other, const StateDump& state) {
        if (&other == &entry) entry.encoded = ShareBytes(state.Encode(), lender_);
      });
    }
    return {entry.encoded, frame == first_unproven};
  }
  return {std::make_shared<const std::string>()};
}

}  // namespace tactus::netplay
