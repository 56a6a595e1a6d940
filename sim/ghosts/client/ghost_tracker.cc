#include "sim/ghosts/client/ghost_tracker.h"

#include <algorithm>
#include <utility>

#include "sim/ecs/ghost.h"
#include "sim/ghosts/client/ghost_picture.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus::internal {
namespace {

// Whether the ghost's own mode is one that this player's clients predict.
bool AsksForPrediction(const GhostValues& ghost, std::optional<PlayerId> player) {
  const GhostMode mode = ghost.Read<Ghost>().value_or(Ghost()).mode;
  const std::optional<GhostOwner> owner = ghost.Read<GhostOwner>();
  return mode == GhostMode::kPredicted ||
         (mode == GhostMode::kOwnerPredicted && owner && owner->player == player);
}

}  // namespace

void GhostTracker::Receive(const GhostUpdate& update) {
  const GhostSnapshot& snapshot = *update.snapshot;
  // A batch's keyframes have a tick each.
  if (newest_ && snapshot.tick == newest_->tick) EndBatches();
  ++snapshot_count_;

  // These are gone unless they turn up in another section.
  leaving_.clear();
  for (const auto& section : snapshot.sections)
    ReceiveSection(update, section, newest_ ? newest_->FindSection(section->layout->key()) : nullptr);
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
  std::erase_if(batches_, [](const auto& entry) { return !entry.second->Commit(); });
  newest_ = update.snapshot;
  LimitPlaceholders();
}

void GhostTracker::Reset() {
  for (std::vector<Slot>& slots : slots_) {
    for (Slot& slot : slots) {
      if (!slot.received) continue;
      // It leaves with no need of its history.
      slot.received->batch = nullptr;
      Activate(std::exchange(slot.received, nullptr));
    }
  }
  batches_.clear();
  std::ranges::fill(is_batched_, 0);
  for (const auto& track : active_) {
    if (!track->end_tick) track->exit = GhostAppearance::Reason::kReset;
    track->end_tick = -kMaxReceivedTick;
  }
  newest_ = nullptr;
}

Status GhostTracker::Check(const GhostSnapshot& snapshot) {
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(snapshot.tick));
  for (const auto& section : snapshot.sections) {
    const GhostSection* before = newest_ ? newest_->FindSection(section->layout->key()) : nullptr;
    if (before != nullptr && before->ids == section->ids) continue;
    TACTUS_RETURN_IF_ERROR(mirror_.CheckIds(section->layout->key().domain, *section->ids));
    TACTUS_RETURN_IF_ERROR(mirror_.Bind(*section->layout).status());
  }
  return {};
}

void GhostTracker::ReceiveSection(const GhostUpdate& update,
                                  const std::shared_ptr<const GhostSection>& section,
                                  const GhostSection* before) {
  const GhostSection& rows = *section;
  const GhostBinding& binding = **mirror_.Bind(*rows.layout);
  const std::span<const Entity> old_ids = before == nullptr ? std::span<const Entity>() : *before->ids;
  const auto on_row = [&](uint32_t old_row, uint32_t row, bool is_regular) {
    if (row == kNoRow) return leaving_.push_back(old_ids[old_row]);
    ReceiveRow(update, {&rows, row}, binding, is_regular);
  };
  GhostBatch::Keyframe keyframe{snapshot_count_, update.snapshot->tick, section};
  if (const auto found = batches_.find(&binding); found != batches_.end()) {
    // Growing later would move the flags while the batch reads them.
    SlotOf(rows.ids->back());
    return found->second->Receive(std::move(keyframe), MaxStep(update.snapshot->tick - newest_->tick),
                                  is_batched_, on_row);
  }
  if (rows.size() >= options_.min_batch && GhostBatch::Suits(*rows.layout))
    batches_[&binding] = std::make_unique<GhostBatch>(binding, std::move(keyframe));
  if (before != nullptr && ShareEverything(rows, *before)) return;
  PairRows(old_ids, *rows.ids, [&](uint32_t old_row, uint32_t row) {
    const bool same = old_row != kNoRow && row != kNoRow && rows.IsHeld(row) == before->IsHeld(old_row) &&
                      rows.RowEquals(row, *before, old_row);
    if (!same) on_row(old_row, row, false);
  });
}

void GhostTracker::ReceiveRow(const GhostUpdate& update, const GhostRef& ghost, const GhostBinding& binding,
                              bool is_regular) {
  Slot& slot = SlotOf(ghost.id());
  if (slot.received && slot.received->id != ghost.id()) End(slot, update);
  if (!slot.received) Begin(slot, ghost.id(), update);
  LeaveBatch(slot.received);
  GhostTrack& track = *slot.received;
  track.seen = snapshot_count_;
  if (!is_regular) track.last_irregular = snapshot_count_;
  if (newest_ && !track.held && !track.history.empty()) track.history.RestUntil(newest_->tick);
  track.held = ghost.section->IsHeld(ghost.row);
  if (!track.held || track.history.empty()) AddSample(track, update.snapshot->tick, ghost, binding);
  Activate(slot.received);
}

void GhostTracker::AddSample(GhostTrack& track, int64_t tick, const GhostRef& ghost,
                             const GhostBinding& binding) {
  GhostSample& sample = track.history.Append(tick);
  const GhostSample* const before = track.history.before_newest();
  sample.binding = &binding;
  binding.ReadSample(ghost, sample.lanes, scratch_);
  if (binding.scenery && !AsksForPrediction({track.id, &binding, sample.lanes}, options_.player)) {
    sample.predicted = false;
  } else if (before != nullptr && before->binding == &binding && (before->predicted || !binding.scenery)) {
    sample.predicted = before->predicted;
  } else if (track.chosen_predicted) {
    sample.predicted = binding.exact && *track.chosen_predicted;
  } else {
    sample.predicted = binding.exact && (!options_.should_predict || options_.should_predict(ghost));
  }
  sample.teleported = before != nullptr && IsTeleport(*before, sample);
}

bool GhostTracker::IsTeleport(const GhostSample& from, const GhostSample& to) const {
  const std::optional<Vec3> start = from.binding->PositionIn(from.lanes);
  const std::optional<Vec3> end = to.binding->PositionIn(to.lanes);
  return start && end && Distance(*start, *end) > MaxStep(to.tick - from.tick);
}

Fixed GhostTracker::MaxStep(int64_t ticks) const {
  const Fixed most = options_.teleport_distance.value_or(Fixed::Max());
  if (!options_.teleport_speed) return most;
  const int64_t tick_rate = mirror_.state().content().settings().tick_rate;
  return std::min(most, Fixed::FromRaw(MulDiv(options_.teleport_speed->raw(), ticks, tick_rate)));
}

void GhostTracker::Begin(Slot& slot, Entity ghost, const GhostUpdate& update) {
  const int64_t tick = update.snapshot->tick;
  const std::optional<int64_t> spawn_tick = update.SpawnTick(ghost);
  slot.received = std::make_shared<GhostTrack>(GhostTrack{
      .id = ghost,
      .serial = ++track_count_,
      .first_tick = std::min(spawn_tick.value_or(tick), tick),
      .entry = spawn_tick ? GhostAppearance::Reason::kSpawned : GhostAppearance::Reason::kCameIntoView});
}

void GhostTracker::End(Slot& slot, const GhostUpdate& update) {
  const std::shared_ptr<GhostTrack> track = std::exchange(slot.received, nullptr);
  LeaveBatch(track);
  track->end_tick = update.snapshot->tick;
  track->exit =
      update.LeftView(track->id) ? GhostAppearance::Reason::kLeftView : GhostAppearance::Reason::kDestroyed;
  Activate(track);
}

void GhostTracker::Activate(const std::shared_ptr<GhostTrack>& track) {
  if (!std::exchange(track->active, true)) active_.push_back(track);
}

void GhostTracker::LimitPlaceholders() {
  const auto departed = [](const auto& track) {
    return track->stage == GhostTrack::Stage::kPlaceholder && track->end_tick;
  };
  if (active_.size() > kMaxDepartedPlaceholders &&
      std::cmp_greater(std::ranges::count_if(active_, departed), kMaxDepartedPlaceholders))
    std::erase_if(active_, departed);
}

GhostTracker::Slot& GhostTracker::SlotOf(Entity ghost) {
  std::vector<Slot>& slots = slots_[static_cast<size_t>(ghost.domain())];
  if (ghost.slot() >= slots.size()) {
    slots.resize(ghost.slot() + size_t{1});
    if (ghost.domain() == Domain::kGame) is_batched_.resize(slots.size());
  }
  return slots[ghost.slot()];
}

void GhostTracker::DropInactive() {
  std::erase_if(active_, [](const auto& track) { return !track->active; });
}

void GhostTracker::ShowBatches(Fixed time, Fixed max_extrapolation) {
  for (const auto& [binding, batch] : batches_) batch->Show(time, max_extrapolation, is_batched_, mirror_);
}

bool GhostTracker::JoinBatch(GhostTrack& track) {
  if (track.end_tick || track.held) return false;
  const auto found = batches_.find(track.history.newest().binding);
  if (found == batches_.end() || !found->second->Covers(track.last_irregular)) return false;
  track.batch = found->second.get();
  is_batched_[track.id.slot()] = 1;
  return true;
}

void GhostTracker::LeaveBatch(const std::shared_ptr<GhostTrack>& track) {
  const GhostBatch* const batch = std::exchange(track->batch, nullptr);
  if (batch == nullptr) return;
  is_batched_[track->id.slot()] = 0;
  track->history.Clear();
  for (const GhostBatch::Keyframe& keyframe : batch->keyframes()) {
    const GhostRef ghost{keyframe.section.get(), *keyframe.section->FindRow(track->id)};
    AddSample(*track, keyframe.tick, ghost, batch->binding());
  }
  Activate(track);
}

void GhostTracker::EndBatches() {
  for (const auto& [binding, batch] : batches_) {
    // Its members are in every keyframe, and have all been shown.
    if (batch->keyframes().size() < 2) continue;
    for (const Entity ghost : *batch->keyframes().back().section->ids) {
      if (const std::shared_ptr<GhostTrack>& track = SlotOf(ghost).received) LeaveBatch(track);
    }
  }
  batches_.clear();
}

GhostTrack* GhostTracker::FindReceived(Entity ghost) const {
  const std::vector<Slot>& slots = slots_[static_cast<size_t>(ghost.domain())];
  GhostTrack* const track = ghost.slot() < slots.size() ? slots[ghost.slot()].received.get() : nullptr;
  return track != nullptr && track->id == ghost ? track : nullptr;
}

}  // namespace tactus::internal
