#include "sim/ghosts/server/ghost_stream.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/base/text.h"
#include "sim/ghosts/model/section_rows.h"
#include "sim/ghosts/server/section_bytes.h"

namespace tactus {

Status GhostStream::Acknowledge(uint64_t sequence) {
  if (sequence > last_sequence_)
    return InvalidArgument(
        Concat("snapshot ", sequence, " was acknowledged, but the last one sent is ", last_sequence_));
  // A late acknowledgement is not used, since the client drops what is older than the baselines that it has
  // seen used.
  if (sequence <= acknowledged_) return {};
  acknowledged_ = sequence;
  for (Sent& sent : sent_) sent.acknowledged = sent.acknowledged || sent.numbered.sequence == sequence;
  return {};
}

void GhostStream::Begin(Replicator& replicator) {
  const WorldState& state = replicator.state();
  if (!options_.ordered) PrefetchSent();
  if (!sent_.empty()) {
    const GhostSnapshot& last = *sent_.back().numbered.snapshot;
    if (state.tick() < last.tick || state.frame() < last.frame) Reset();
  }
  while (!sent_.empty() && last_sequence_ + 1 - sent_.front().numbered.sequence > kMaxBaselineAge)
    sent_.pop_front();
  baselines_.clear();
  for (auto sent = sent_.rbegin(); sent != sent_.rend() && baselines_.size() < internal::kMaxBaselines;
       ++sent) {
    if (sent->numbered.sequence >= first_usable_ && (options_.ordered || sent->acknowledged))
      baselines_.push_back(sent->numbered);
  }
  while (!baselines_.empty() && sent_.front().numbered.sequence < baselines_.back().sequence)
    sent_.pop_front();
  viewer_ = replicator.relevancy().Resolve(options_.player, view_, viewer_.center);
}

void GhostStream::PrefetchSent() const {
  // More than this are in flight only for a client that is far behind.
  constexpr size_t kMost = 8;
  const auto newest = sent_ | std::views::reverse | std::views::take(kMost);
  for (const Sent& sent : newest) internal::PrefetchAll(std::span(sent.numbered.snapshot.get(), 1));
  for (const Sent& sent : newest) internal::PrefetchAll(std::span(sent.numbered.snapshot->sections));
  for (const Sent& sent : newest) {
    for (const auto& section : sent.numbered.snapshot->sections) internal::Prefetch(section.get());
  }
}

size_t GhostStream::MaxBytes(const Replicator& replicator) const {
  const std::optional<int32_t> most = replicator.state().content().settings().replication.max_snapshot_bytes;
  return std::min({options_.max_snapshot_bytes.value_or(SIZE_MAX), link_budget_.value_or(SIZE_MAX),
                   most ? static_cast<size_t>(*most) : SIZE_MAX});
}

std::shared_ptr<const GhostSnapshot> GhostStream::FitBudget(Replicator& replicator,
                                                            ByteBudget::Measure measure) {
  std::shared_ptr<const GhostSnapshot> relevant = replicator.Capture(viewer_);
  const size_t max_bytes = MaxBytes(replicator);
  if (max_bytes == SIZE_MAX) return relevant;
  const bool continues = !sent_.empty() && !baselines_.empty();
  const auto urgency = [&](Entity ghost) { return replicator.relevancy().Urgency(viewer_, ghost); };
  const auto is_spawn = [&](Entity ghost) {
    const std::optional<int64_t> tick = replicator.fates().SpawnTick(ghost);
    return tick && ArrivesAsSpawn(newest_baseline(), replicator.state().tick(), ghost, *tick);
  };
  std::shared_ptr<const GhostSnapshot> chosen =
      budget_.Fit({relevant, newest_baseline(), continues ? sent_.back().numbered.snapshot.get() : nullptr,
                   max_bytes, urgency, is_spawn, measure});
  if (chosen == relevant) return chosen;
  cut_bytes_ = chosen->delayed_spawns.size() * sizeof(Entity);
  for (const auto& section : chosen->sections) {
    if (std::ranges::find(relevant->sections, section) == relevant->sections.end())
      cut_bytes_ += internal::SectionBytes(*section);
  }
  return chosen;
}

size_t GhostStream::own_bytes() const {
  size_t bytes = budget_.memory_bytes();
  for (const Sent& sent : sent_) bytes += sent.own_bytes;
  return bytes;
}

GhostStream::Packed GhostStream::NextPacked(Replicator& replicator) {
  Begin(replicator);
  Packed packed{.sequence = last_sequence_ + 1};
  const auto encode = [&](const std::shared_ptr<const GhostSnapshot>& snapshot) {
    packed.bytes =
        replicator.Encode({packed.sequence, snapshot}, baselines_, AlsoLeft(*snapshot, replicator.fates()));
    packed.snapshot = snapshot;
    return packed.bytes.size();
  };
  if (budget_.has_waiting() ||
      encode(replicator.Capture(viewer_, /*may_repeat=*/true)) > MaxBytes(replicator)) {
    const std::shared_ptr<const GhostSnapshot> chosen = FitBudget(replicator, encode);
    if (packed.snapshot != chosen) encode(chosen);
  }
  Record(packed.snapshot);
  return packed;
}

GhostStream::Plain GhostStream::NextPlain(Replicator& replicator, Measure measure) {
  Begin(replicator);
  const auto measure_one = [&](const std::shared_ptr<const GhostSnapshot>& snapshot) {
    return measure(newest_baseline(), *snapshot);
  };
  Plain plain{last_sequence_ + 1, baselines_.empty() ? nullptr : baselines_[0].snapshot,
              FitBudget(replicator, measure_one)};
  sent_.clear();  // It needs only one baseline.
  Record(plain.snapshot);
  return plain;
}

void GhostStream::Record(std::shared_ptr<const GhostSnapshot> snapshot) {
  sent_.push_back(
      {.numbered = {++last_sequence_, std::move(snapshot)}, .own_bytes = std::exchange(cut_bytes_, 0)});
  baselines_.clear();
}

std::vector<Entity> GhostStream::AlsoLeft(const GhostSnapshot& snapshot, const GhostFates& fates) const {
  std::vector<Entity> left;
  const GhostSnapshot* const baseline = newest_baseline();
  for (const Sent& sent : sent_) {
    if (baseline != nullptr && sent.numbered.sequence <= baselines_[0].sequence) continue;
    ForEachRowNotIn(*sent.numbered.snapshot, &snapshot, [&](GhostRef row) {
      const Entity ghost = row.id();
      if (fates.StillExists(ghost) && !snapshot.Find(ghost) &&
          (baseline == nullptr || !baseline->Find(ghost)))
        left.push_back(ghost);
    });
  }
  std::ranges::sort(left);
  left.erase(std::unique(left.begin(), left.end()), left.end());
  return left;
}

}  // namespace tactus
