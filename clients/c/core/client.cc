#include "clients/c/core/client.h"

#include <cmath>
#include <utility>

#include "sim/base/text.h"

namespace tactus::capi {

Status Client::CheckNew() const {
  return source_ == nullptr ? Status() : FailedPrecondition("the client has started already");
}

Status Client::StartOnline(std::unique_ptr<OnlineSource> source) {
  TACTUS_RETURN_IF_ERROR(source->Start());
  online_ = source.get();
  Start(std::move(source));
  return {};
}

void Client::StartLocal(std::unique_ptr<LocalSource> source) {
  local_ = source.get();
  Start(std::move(source));
}

void Client::Start(std::unique_ptr<Source> source) {
  source_ = std::move(source);
  world_.Show(source_->drawn(), games_);
}

Result<Source*> Client::source() const {
  if (source_ == nullptr) return FailedPrecondition("the client has not connected, nor opened a file");
  return source_.get();
}

Result<OnlineSource*> Client::online() const {
  if (online_ == nullptr) return FailedPrecondition("the client has not connected to a server");
  return online_;
}

Result<LocalSource*> Client::local() const {
  if (local_ == nullptr) return FailedPrecondition("the client has not opened a save or a replay");
  return local_;
}

Result<TimeSpan> Client::ToTime(double now_ms) {
  // About 30 years, which a TimeSpan holds with room to spare.
  constexpr double kMostMs = 1e12;
  const double since_origin = now_ms - origin_ms_.value_or(now_ms);
  if (!(std::abs(since_origin) < kMostMs))
    return InvalidArgument("now_ms must be finite, and on the same clock in every call");
  origin_ms_ = origin_ms_.value_or(now_ms);
  return TimeSpan::FromRaw(std::llround(since_origin * static_cast<double>(TimeSpan::Milliseconds(1).raw())));
}

void Client::Show() {
  world_.Show(source_->drawn(), games_);
  news_.Show(source_->news(), world_.has_state() ? &world_.schema() : nullptr, options_.hidden_appearances);
  if (online_ != nullptr && options_.session.mode == ClientMode::kRelay)
    relay_news_.Show((*online_->relay())->TakeRelayNews());
  CollectOutcomes();
}

Result<ShownWorld*> Client::world() {
  if (world_.has_state()) return &world_;
  if (online_ != nullptr && options_.session.mode == ClientMode::kRelay)
    return FailedPrecondition("a relay client has no world: use the tactus_relay functions");
  return FailedPrecondition("the client shows no world yet: update it until it has connected");
}

void Client::CollectOutcomes() {
  for (netplay::CommandOutcome& outcome : source_->TakeOutcomes()) {
    if (outcomes_.size() == kMaxOutcomes) outcomes_.pop_front();
    outcomes_.push_back(std::move(outcome));
  }
}

std::optional<netplay::CommandOutcome> Client::TakeOutcome() {
  if (source_ != nullptr) CollectOutcomes();
  if (outcomes_.empty()) return std::nullopt;
  netplay::CommandOutcome outcome = std::move(outcomes_.front());
  outcomes_.pop_front();
  return outcome;
}

Result<RecordValue*> Client::DraftOf(const RecordType& type) {
  if (type.options.role != RecordRole::kInput && type.options.role != RecordRole::kCommand) {
    return InvalidArgument(Concat(Quote(type.name), " is a ", RoleName(type.options.role),
                                  ", and a client can set only an input or a command"));
  }
  RecordValue& draft = drafts_[type.index];
  if (draft.type == nullptr) draft = RecordValue::Default(type);
  return &draft;
}

}  // namespace tactus::capi
