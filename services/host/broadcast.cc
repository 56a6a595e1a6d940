#include "services/host/broadcast.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tactus {
namespace {

// Periods are the same for all viewers with one rate, so that they share baselines.
Instant StartOfNextPeriod(Instant now, Duration period) {
  return period == Duration::zero() ? now : now - now.time_since_epoch() % period + period;
}

}  // namespace

void Broadcast::Add(std::shared_ptr<Viewer> viewer, const ViewOptions& options) {
  const std::lock_guard lock(mutex_);
  const Viewer* key = viewer.get();
  seats_[key] = {.viewer = std::move(viewer), .options = options, .events = events_.end()};
  OnSeatsChanged();
}

void Broadcast::Remove(const Viewer& viewer) {
  const std::lock_guard lock(mutex_);
  if (seats_.erase(&viewer) != 0) OnSeatsChanged();
}

void Broadcast::EndAll(const absl::Status& reason) {
  std::unique_lock lock(mutex_);
  if (seats_.empty()) return;
  const auto seats = std::exchange(seats_, {});
  OnSeatsChanged();
  lock.unlock();
  for (const auto& [key, seat] : seats) seat.viewer->End(reason);
}

void Broadcast::OnSeatsChanged() {
  viewer_count_ = seats_.size();
  if (!seats_.empty()) return;
  events_.Forget();
  newest_ = nullptr;
  spare_ = nullptr;
  context_.encoders.Wake(*this);  // To free what it has encoded.
}

Instant Broadcast::SetReady(const Viewer& viewer) {
  const std::lock_guard lock(mutex_);
  const auto found = seats_.find(&viewer);
  if (found == seats_.end()) return kNever;
  Seat& seat = found->second;
  seat.phase = Seat::Phase::kReady;
  return seat.sent == offered_ ? kNever : std::max(seat.not_before, context_.clock.Now());
}

void Broadcast::Record(const World& world) {
  const FrameReport& report = world.report();
  if (viewer_count_ == 0 || report.event_count() + report.dropped_events == 0) return;
  const std::lock_guard lock(mutex_);
  events_.Record(report, world.state().tick());
}

void Broadcast::ForgetEvents() {
  const std::lock_guard lock(mutex_);
  events_.Forget();
}

Instant Broadcast::Offer(const World& world, int64_t epoch) {
  if (viewer_count_ == 0) return kNever;
  const Version version{epoch, world.state().frame()};
  const Instant now = context_.clock.Now();
  const auto wants = [&](const Seat& seat) {
    return seat.phase != Seat::Phase::kSending && seat.sent != version;
  };

  std::unique_lock lock(mutex_);
  offered_ = version;
  Instant next = kNever;
  bool due = false;
  for (const auto& [key, seat] : seats_) {
    if (!wants(seat)) continue;
    due |= seat.not_before <= now;
    if (seat.not_before > now) next = std::min(next, seat.not_before);
  }
  if (!due) return next;

  if (newest_ == nullptr || newest_->version != version) {
    if (spare_ == nullptr) spare_ = std::make_shared<Spare>();
    const std::shared_ptr<Spare> spare = spare_;
    const EventHistory::Mark events = events_.end();
    lock.unlock();
    std::shared_ptr<const Copy> copy = MakeCopy(world, version, events, spare);
    lock.lock();
    if (seats_.empty()) return kNever;
    newest_ = std::move(copy);
  }
  for (auto& [key, seat] : seats_) {
    if (wants(seat) && seat.not_before <= now) seat.phase = Seat::Phase::kDue;
  }
  context_.encoders.Wake(*this);
  return next;
}

std::shared_ptr<const Broadcast::Copy> Broadcast::MakeCopy(const World& world, Version version,
                                                           EventHistory::Mark events,
                                                           const std::shared_ptr<Spare>& spare) {
  std::unique_ptr<Copy> copy;
  {
    const std::lock_guard lock(spare->mutex);
    copy = std::move(spare->copy);
  }
  if (copy == nullptr) copy = std::make_unique<Copy>();
  copy->version = version;
  copy->events = events;
  world.Save(copy->state);
  const auto recycle = [spare](Copy* unused) {
    std::unique_ptr<Copy> owned(unused);
    const std::lock_guard lock(spare->mutex);
    spare->copy.swap(owned);
  };
  return {copy.release(), recycle};
}

Instant Broadcast::TakeTurn() {
  std::vector<Delivery> deliveries;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Copy> copy = newest_;
  for (auto& [key, seat] : seats_) {
    if (seat.phase == Seat::Phase::kDue) deliveries.push_back(Dispatch(seat));
  }
  DropOldBaselines();
  lock.unlock();

  const Version version = copy == nullptr ? Version() : copy->version;
  if (std::exchange(encoded_version_, version) != version) encoded_.clear();
  for (Delivery& delivery : deliveries) delivery.snapshot.ghosts = Encode(delivery.baseline.get(), *copy);
  // Sent together, viewers are ready together, and then share their next baseline.
  for (Delivery& delivery : deliveries) delivery.viewer->Send(std::move(delivery.snapshot));
  return kNever;
}

Broadcast::Delivery Broadcast::Dispatch(Seat& seat) {
  const WorldState& state = newest_->state;
  Delivery delivery{.viewer = seat.viewer, .baseline = std::exchange(seat.baseline, newest_)};
  if (seat.sent.epoch != newest_->version.epoch) delivery.baseline = nullptr;
  delivery.snapshot = {.epoch = newest_->version.epoch,
                       .frame = static_cast<int64_t>(state.frame()),
                       .tick = state.tick(),
                       .paused = state.paused(),
                       .full = delivery.baseline == nullptr,
                       .content = state.shared_content()};
  events_.Collect(seat.events, newest_->events, seat.options.player, delivery.snapshot);
  seat.events = newest_->events;
  seat.sent = newest_->version;
  seat.phase = Seat::Phase::kSending;
  seat.not_before = StartOfNextPeriod(context_.clock.Now(), seat.options.period);
  return delivery;
}

void Broadcast::DropOldBaselines() {
  if (seats_.size() <= kMaxBaselines) return;
  std::set<Version> kept;
  for (const auto& [key, seat] : seats_) {
    if (seat.baseline != nullptr) kept.insert(seat.sent);
    if (kept.size() > kMaxBaselines) kept.erase(kept.begin());
  }
  for (auto& [key, seat] : seats_) {
    if (!kept.contains(seat.sent)) seat.baseline = nullptr;
  }
}

std::shared_ptr<const EncodedGhosts> Broadcast::Encode(const Copy* baseline, const Copy& copy) {
  std::shared_ptr<const EncodedGhosts>& ghosts =
      encoded_[baseline == nullptr ? Version() : baseline->version];
  if (ghosts == nullptr) {
    const Instant start = context_.clock.Now();
    ghosts = std::make_shared<EncodedGhosts>(
        context_.encode(baseline == nullptr ? nullptr : &baseline->state, copy.state));
    context_.metrics.RecordSnapshotEncoding(context_.clock.Now() - start);
  }
  return ghosts;
}

}  // namespace tactus
