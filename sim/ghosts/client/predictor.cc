#include "sim/ghosts/client/predictor.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace tactus::internal {
namespace {

// The server's id for a spawn that never reached a snapshot cannot be foreseen.
bool AgreeApartFromLocalIds(const GhostValues& sent, const GhostValues& predicted) {
  if (sent.lanes.size() != predicted.lanes.size()) return false;
  std::vector<Lane> lanes(predicted.lanes.begin(), predicted.lanes.end());
  predicted.binding->ForEachReference(std::span(lanes), [&](Lane& lane) {
    if (EntityIn(lane).domain() == kLocalDomain) lane = sent.lanes[static_cast<size_t>(&lane - lanes.data())];
  });
  return sent.binding->Agree(sent.lanes, lanes);
}

}  // namespace

bool Predictor::Record(int64_t tick, PlayerInput input) {
  const bool lacks = LacksAny(mirror_.state().content().game().input_type(), input.lanes);
  if (record_.Add(tick, std::move(input)) && loaded_ && tick <= last_tick()) DropPrediction();
  return lacks;
}

bool Predictor::Record(int64_t tick, GameCommand command) {
  if (command.value.type == nullptr || command.value.lanes.size() != command.value.type->lane_count)
    return false;
  const bool lacks = baseline_.empty() || LacksAny(command.value.type, command.value.lanes);
  record_.Add(tick, std::move(command));
  if (loaded_ && tick > base_tick() && tick <= last_tick()) DropPrediction();
  return lacks;
}

bool Predictor::LacksAny(const RecordType* type, std::span<const Lane> lanes) const {
  if (baseline_.empty()) return false;
  std::vector<Entity> entities;
  AppendReferences(type, lanes, entities);
  return !std::ranges::all_of(entities, [&](Entity entity) { return baseline_.Names(entity); });
}

void Predictor::Reset() {
  record_ = {};
  baseline_.Clear();
  DropPrediction();
}

void Predictor::DropPrediction() {
  picture_count_ = baseline_.empty() ? 0 : 1;
  if (baseline_.empty()) {
    farthest_tick_ = 0;
    held_despawned_.clear();
  }
  events_.clear();
  local_ids_.BeginRun();
  loaded_ = false;
  ++version_;
}

void Predictor::Rebase(const GhostUpdate& update, Baseline::SampleOf sample_of) {
  const int64_t tick = update.snapshot->tick;
  const bool was_idle = baseline_.empty();
  next_.Clear();
  record_.AppendReferences(mirror_.state().content().game(), next_.named);
  next_.Gather(update.snapshot, sample_of, record_.has_commands());

  Verdict verdict = Verdict::kDiffers;
  if (!was_idle && !next_.empty() && tick - base_tick() <= window_ &&
      (tick <= farthest_tick_ || next_.held.size() > 0))
    SimulateTo(tick);
  const GhostPicture* guess = next_.empty() ? nullptr : PictureAt(tick);
  AddHeld(guess);
  if (guess != nullptr) verdict = Judge(*guess, update);
  // Edits to a paused world correct no prediction.
  if (verdict == Verdict::kCorrects && tick > base_tick()) ++stats_.corrections;
  const bool stands = verdict == Verdict::kAgrees && loaded_ && !update.snapshot->paused &&
                      std::ranges::includes(baseline_.named, next_.named) &&
                      next_.context.SameAs(baseline_.context) && world_->HasUntouched(next_.context);
  if (stands) {
    const auto passed = static_cast<size_t>(tick - base_tick());
    std::rotate(pictures_.begin(), pictures_.begin() + static_cast<ptrdiff_t>(passed), pictures_.end());
    picture_count_ -= passed;
    std::erase_if(events_, [&](const PredictedEvent& event) { return event.tick <= tick; });
  }
  std::swap(baseline_, next_);
  next_.snapshot = nullptr;
  std::swap(pictures_[0], baseline_.simulated);
  if (!stands && !(was_idle && baseline_.empty())) DropPrediction();
  record_.DropThrough(tick);  // Not sooner, since it was needed to reach this tick.
}

void Predictor::AddHeld(const GhostPicture* guess) {
  std::vector<Entity> despawned;
  for (size_t i = 0; i < next_.held.size(); ++i) {
    const GhostValues old = next_.held[i];
    // The snapshot says nothing of it, so what was predicted from its last values stands.
    if (const std::optional<GhostValues> predicted = guess ? guess->Find(old.id) : std::nullopt) {
      next_.simulated.Add(*predicted);
      predicted->binding->ForEachReference(predicted->lanes, [&](Lane lane) {
        if (lane != 0 && !next_.Names(EntityIn(lane)))
          next_.named.insert(std::ranges::lower_bound(next_.named, EntityIn(lane)), EntityIn(lane));
      });
    } else if (guess && (pictures_[0].Find(old.id) || std::ranges::binary_search(held_despawned_, old.id))) {
      despawned.push_back(old.id);
    } else {
      next_.simulated.Add(old);
    }
  }
  next_.simulated.Sort();
  held_despawned_ = std::move(despawned);
}

Predictor::Verdict Predictor::Judge(const GhostPicture& guess, const GhostUpdate& update) {
  const GhostPicture& truth = next_.simulated;
  const GhostPicture* const renamed = Confirmed(guess);
  const GhostPicture& confirmed = renamed != nullptr ? *renamed : guess;
  // Ids can decide a result, so the run starts again with the server's.
  Verdict verdict = guess.partial || renamed != nullptr ? Verdict::kDiffers : Verdict::kAgrees;
  const auto differs = [&](Entity ghost, bool mispredicted) {
    // Singletons and seats show as the server sent them.
    const bool shows = ghost.domain() != Domain::kHidden;
    verdict = std::max(verdict, mispredicted && shows ? Verdict::kCorrects : Verdict::kDiffers);
  };
  for (size_t i = 0; i < truth.size(); ++i) {
    const GhostValues sent = truth[i];
    const std::optional<GhostValues> predicted = confirmed.Find(sent.id);
    if (!predicted) {
      differs(sent.id, pictures_[0].Find(sent.id).has_value());
    } else if (predicted->binding->table != sent.binding->table) {
      differs(sent.id, true);
    } else if (!sent.binding->Agree(sent.lanes, predicted->lanes)) {
      differs(sent.id, !AgreeApartFromLocalIds(sent, *predicted));
    }
  }
  for (size_t i = 0; i < confirmed.size(); ++i) {
    const Entity id = confirmed[i].id;
    if (!truth.Find(id)) differs(id, !update.LeftView(id) && !update.snapshot->Find(id));
  }
  return verdict;
}

const GhostPicture* Predictor::Confirmed(const GhostPicture& guess) {
  std::map<SpawnName, Entity> locals;
  for (size_t i = 0; i < guess.size(); ++i) {
    if (guess[i].id.domain() != kLocalDomain) continue;
    locals.emplace(SpawnName::Of(guess[i]).value_or(SpawnName()), guess[i].id);
  }
  if (locals.empty()) return nullptr;
  std::map<Entity, Entity> server_ids;
  for (size_t i = 0; i < next_.simulated.size(); ++i) {
    const GhostValues sent = next_.simulated[i];
    const std::optional<SpawnName> name = guess.Find(sent.id) ? std::nullopt : SpawnName::Of(sent);
    if (const auto local = name ? locals.find(*name) : locals.end(); local != locals.end())
      server_ids.emplace(local->second, sent.id);
  }
  confirmed_ = guess;
  confirmed_.Rename([&](Entity entity) {
    const auto found = server_ids.find(entity);
    return found == server_ids.end() ? entity : found->second;
  });
  return &confirmed_;
}

std::optional<int64_t> Predictor::PredictTo(int64_t tick) {
  if (baseline_.empty()) return std::nullopt;
  tick = std::clamp(tick, base_tick(), base_tick() + (baseline_.snapshot->paused ? 0 : window_));
  SimulateTo(tick);
  return tick;
}

void Predictor::SimulateTo(int64_t tick) {
  if (tick <= last_tick()) return;
  if (world_ == nullptr) world_ = std::make_unique<PredictorWorld>(mirror_, local_ids_, player_);
  if (!std::exchange(loaded_, true)) world_->Load(baseline_, pictures_[0]);
  while (last_tick() < tick) {
    if (++picture_count_ > pictures_.size()) pictures_.emplace_back();
    record_.Fill(last_tick(), frame_);
    for (const Status& failure : world_->Step(frame_, pictures_[picture_count_ - 1], events_)) {
      ++stats_.failures;
      last_failure_ = failure;
    }
    ++stats_.simulated_ticks;
    if (last_tick() <= farthest_tick_) ++stats_.resimulated_ticks;
  }
  farthest_tick_ = std::max(farthest_tick_, tick);
}

const GhostPicture* Predictor::PictureAt(int64_t tick) const {
  if (baseline_.empty() || tick < base_tick() || tick > last_tick()) return nullptr;
  return &pictures_[static_cast<size_t>(tick - base_tick())];
}

bool Predictor::HasSpawn(const SpawnName& name) const {
  if (baseline_.empty()) return false;
  if (local_ids_.IsInRun(name)) return true;
  for (size_t i = 0; i < pictures_[0].size(); ++i) {
    if (SpawnName::Of(pictures_[0][i]) == name) return true;
  }
  return false;
}

void Predictor::FreeLocalIds() {
  local_ids_.FreeThrough(baseline_.empty() ? std::numeric_limits<int64_t>::max() : base_tick());
}

}  // namespace tactus::internal
