// The part of GhostWorld that turns snapshots into each ghost's samples.
#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus {
namespace {

using internal::GhostBinding;
using internal::GhostSample;
using Reason = GhostAppearance::Reason;

bool ShareEverything(const GhostSection& a, const GhostSection& b) {
  return a.ids == b.ids && a.columns == b.columns && a.buffers == b.buffers && a.held == b.held;
}

}  // namespace

Status GhostWorld::Receive(const GhostUpdate& update) {
  const GhostSnapshot& snapshot = *update.snapshot;
  TACTUS_RETURN_IF_ERROR(Check(snapshot));
  if (newest_ && snapshot.tick < newest_->tick) Reset();
  ++snapshot_count_;
  changed_ = true;

  // These are gone unless they turn up in another section.
  leaving_.clear();
  for (const auto& section : snapshot.sections)
    ReceiveSection(update, *section, newest_ ? newest_->FindSection(section->layout->key()) : nullptr);
  for (size_t i = 0; newest_ && i < newest_->sections.size(); ++i) {
    const GhostSection& old = *newest_->sections[i];
    if (snapshot.FindSection(old.layout->key()) == nullptr)
      leaving_.insert(leaving_.end(), old.ids->begin(), old.ids->end());
  }
  for (const Entity ghost : leaving_) {
    Slot& slot = SlotOf(ghost);
    if (slot.received && slot.received->id == ghost && slot.received->seen != snapshot_count_)
      End(slot, update);
  }
  newest_ = update.snapshot;
  LimitPlaceholders();
  Rebase(update);
  return {};
}

void GhostWorld::Reset() {
  for (std::vector<Slot>& slots : slots_) {
    for (Slot& slot : slots) {
      if (slot.received) Activate(std::exchange(slot.received, nullptr));
    }
  }
  for (const auto& track : active_) {
    if (!track->end_tick) track->exit = Reason::kReset;
    track->end_tick = -kMaxReceivedTick;
  }
  newest_ = nullptr;
  ResetPrediction();
}

Status GhostWorld::Check(const GhostSnapshot& snapshot) {
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(snapshot.tick));
  for (const auto& section : snapshot.sections) {
    const GhostSection* before = newest_ ? newest_->FindSection(section->layout->key()) : nullptr;
    if (before != nullptr && before->ids == section->ids) continue;
    TACTUS_RETURN_IF_ERROR(mirror_.CheckIds(section->layout->key().domain, *section->ids));
    TACTUS_RETURN_IF_ERROR(mirror_.Bind(*section->layout).status());
  }
  return {};
}

void GhostWorld::ReceiveSection(const GhostUpdate& update, const GhostSection& section,
                                const GhostSection* before) {
  if (before != nullptr && ShareEverything(section, *before)) return;
  const GhostBinding& binding = **mirror_.Bind(*section.layout);
  const std::span<const Entity> old_ids = before == nullptr ? std::span<const Entity>() : *before->ids;
  PairRows(old_ids, *section.ids, [&](uint32_t old_row, uint32_t row) {
    if (row == kNoRow) return leaving_.push_back(old_ids[old_row]);
    const bool same = old_row != kNoRow && section.IsHeld(row) == before->IsHeld(old_row) &&
                      section.RowEquals(row, *before, old_row);
    if (!same) ReceiveRow(update, {&section, row}, binding);
  });
}

void GhostWorld::ReceiveRow(const GhostUpdate& update, const GhostRef& ghost, const GhostBinding& binding) {
  Slot& slot = SlotOf(ghost.id());
  if (slot.received && slot.received->id != ghost.id()) End(slot, update);
  if (!slot.received) Begin(slot, ghost.id(), update);
  Track& track = *slot.received;
  track.seen = snapshot_count_;
  if (newest_ && !track.held && !track.history.empty()) track.history.RestUntil(newest_->tick);
  track.held = ghost.section->IsHeld(ghost.row);
  if (!track.held || track.history.empty()) AddSample(track, update.snapshot->tick, ghost, binding);
  Activate(slot.received);
}

void GhostWorld::AddSample(Track& track, int64_t tick, const GhostRef& ghost, const GhostBinding& binding) {
  GhostSample& sample = track.history.Append(tick);
  const GhostSample* const before = track.history.before_newest();
  sample.binding = &binding;
  binding.ReadSample(ghost, sample.lanes, scratch_);
  if (before != nullptr && before->binding == &binding) {
    sample.predicted = before->predicted;
  } else if (track.chosen_predicted) {
    sample.predicted = binding.exact && *track.chosen_predicted;
  } else {
    sample.predicted = binding.exact && (!options_.should_predict || options_.should_predict(ghost));
  }
  sample.teleported = before != nullptr && IsTeleport(*before, sample);
}

bool GhostWorld::IsTeleport(const GhostSample& from, const GhostSample& to) const {
  const std::optional<Vec3> start = from.binding->PositionIn(from.lanes);
  const std::optional<Vec3> end = to.binding->PositionIn(to.lanes);
  if (!start || !end) return false;
  const Fixed distance = Distance(*start, *end);
  if (options_.teleport_distance && distance > *options_.teleport_distance) return true;
  const int64_t tick_rate = state().content().settings().tick_rate;
  return options_.teleport_speed &&
         distance.raw() > MulDiv(options_.teleport_speed->raw(), to.tick - from.tick, tick_rate);
}

void GhostWorld::Begin(Slot& slot, Entity ghost, const GhostUpdate& update) {
  const int64_t tick = update.snapshot->tick;
  const std::optional<int64_t> spawn_tick = update.SpawnTick(ghost);
  slot.received =
      std::make_shared<Track>(Track{.id = ghost,
                                    .serial = ++track_count_,
                                    .first_tick = std::min(spawn_tick.value_or(tick), tick),
                                    .entry = spawn_tick ? Reason::kSpawned : Reason::kCameIntoView});
}

void GhostWorld::End(Slot& slot, const GhostUpdate& update) {
  const std::shared_ptr<Track> track = std::exchange(slot.received, nullptr);
  track->end_tick = update.snapshot->tick;
  track->exit = update.LeftView(track->id) ? Reason::kLeftView : Reason::kDestroyed;
  Activate(track);
}

void GhostWorld::Activate(const std::shared_ptr<Track>& track) {
  if (!std::exchange(track->active, true)) active_.push_back(track);
}

void GhostWorld::LimitPlaceholders() {
  const auto departed = [](const auto& track) {
    return track->stage == Track::Stage::kPlaceholder && track->end_tick;
  };
  if (active_.size() > kMaxDepartedPlaceholders &&
      std::cmp_greater(std::ranges::count_if(active_, departed), kMaxDepartedPlaceholders))
    std::erase_if(active_, departed);
}

GhostWorld::Slot& GhostWorld::SlotOf(Entity ghost) {
  std::vector<Slot>& slots = slots_[static_cast<size_t>(ghost.domain())];
  if (ghost.slot() >= slots.size()) slots.resize(ghost.slot() + size_t{1});
  return slots[ghost.slot()];
}

}  // namespace tactus
