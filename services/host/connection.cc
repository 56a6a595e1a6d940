#include "services/host/connection.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/str_cat.h"
#include "services/host/hosted_world.h"
#include "services/host/stream_memory.h"
#include "services/host/write_batch.h"
#include "sim/base/prefetch.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus {
namespace {

using netplay::EndReason;
using netplay::Session;

// About what an idle stream takes, with its transport's buffers and the messages that are too small to count.
constexpr int64_t kIdleStreamBytes = 32 << 10;
constexpr size_t kLargeMessageBytes = 32 << 10;
constexpr Duration kBacklogCheckPeriod = std::chrono::milliseconds(500);

struct ReasonFacts {
  std::string_view label;
  absl::StatusCode code;
};

const ReasonFacts& FactsOf(EndReason reason) {
  using enum absl::StatusCode;
  static constexpr std::array<ReasonFacts, 14> kFacts = {{{"left", kOk},
                                                          {"gone", kCancelled},
                                                          {"bad_message", kInvalidArgument},
                                                          {"wrong_types", kFailedPrecondition},
                                                          {"too_fast", kResourceExhausted},
                                                          {"no_hello", kDeadlineExceeded},
                                                          {"not_reading", kDeadlineExceeded},
                                                          {"not_acknowledging", kDeadlineExceeded},
                                                          {"refused", kFailedPrecondition},
                                                          {"world_ended", kUnavailable},
                                                          {"silent", kDeadlineExceeded},
                                                          {"replaced", kAborted},
                                                          {"denied", kPermissionDenied},
                                                          {"no_memory", kResourceExhausted}}};
  return kFacts[static_cast<size_t>(reason)];
}

}  // namespace

Connection::Connection(const HostContext& context, FindWorld find_world, Transport& transport,
                       Session session)
    : context_(context),
      find_world_(std::move(find_world)),
      transport_(transport),
      session_(std::move(session)) {
  session_.LimitRate(context_.limits.max_input_rate);
}

template <class Fn>
void Connection::Update(Fn change) {
  Lock lock(mutex_);
  const netplay::HostTime was_due = session_.SnapshotDue();
  const netplay::HostTime state_was_due = session_.StateDue();
  change();
  Proceed(lock);
  if (world_ == nullptr) return;
  // A client that keeps up has nothing due until the next frame, and so never wakes its world. A world that
  // stands still has no next frame to make up for a wake-up that another thread's change has hidden.
  const netplay::HostTime due = session_.SnapshotDue();
  if (due < was_due || (due != netplay::kNoTime && session_.world().stands_still()))
    context_.workers.Wake(*world_, std::max(Instant(due), context_.clock.Now()));
  if (session_.intake().TakeUrgency() || session_.StateDue() < state_was_due) context_.workers.Wake(*world_);
}

void Connection::Prefetch() const {
  internal::PrefetchAll(std::span(this, 1));
  if (lane_.end != nullptr) internal::PrefetchAll(std::span(lane_.end.get(), 1));
}

void Connection::Write() {
  Update([] {});
}

void Connection::Start() { context_.encoders.Wake(*this, TakeTurn()); }

Instant Connection::TakeTurn() {
  Update([this] {
    lane_turn_ = kNever;
    CheckBacklog(context_.clock.Now());
  });
  const Lock lock(mutex_);
  if (finished_) return kNever;
  const Instant now = context_.clock.Now();
  if (backlog_since_ && !session_.ending()) next_backlog_check_ = now + kBacklogCheckPeriod;
  return std::min({Instant(session_.deadline()), lane_turn_, now + context_.clients.timeouts.stall,
                   next_backlog_check_ > now ? next_backlog_check_ : kNever});
}

void Connection::NoteWrite(const netplay::ServerMessage& message) {
  if (backlog_since_) return;
  const auto* part = std::get_if<netplay::SnapshotPart>(&message);
  const size_t shared = part != nullptr && part->plain != nullptr ? part->plain->size() : 0;
  if (shared + netplay::OwnBytes(message) < kLargeMessageBytes) return;
  const Instant now = context_.clock.Now();
  backlog_since_ = now;
  if (next_backlog_check_ > now) return;
  next_backlog_check_ = now + kBacklogCheckPeriod;
  context_.encoders.Wake(*this, next_backlog_check_);
}

void Connection::CheckBacklog(Instant now) {
  if (!backlog_since_ || now - *backlog_since_ < kMaxBacklogWhenShort || !StreamMemory::IsShort(context_))
    return;
  session_.End({EndReason::kNoMemory,
                absl::StrCat("the server is short of memory, and the client has been behind for ",
                             (now - *backlog_since_) / std::chrono::milliseconds(1), " ms")});
}

void Connection::Receive(netplay::ClientMessage message) {
  if (auto* hello = std::get_if<netplay::Hello>(&message.body); hello != nullptr && check_hello_) {
    if (const absl::Status status = check_hello_(*hello); !status.ok())
      return End(EndReason::kDenied, status);
  }
  Update([&] {
    const netplay::HostTime now = ToHostTime(context_.clock.Now());
    if (lane_.end != nullptr) return lane_.end->Receive(std::move(message), now);
    const std::optional<netplay::InputFate> fate = session_.Receive(std::move(message), now);
    CountInputs(fate == netplay::InputFate::kLate, fate == netplay::InputFate::kDropped);
  });
}

void Connection::CountInputs(int64_t late, int64_t dropped) {
  if (late > 0) {
    late_inputs_ += late;
    context_.metrics.late_inputs.Increment(static_cast<double>(late));
  }
  if (dropped > 0) context_.metrics.dropped_inputs.Increment(static_cast<double>(dropped));
}

netplay::DatagramFate Connection::ReceiveDatagram(const netplay::DatagramAddress& from,
                                                  std::string_view packet,
                                                  netplay::ServerLane::TokenFor token_for) {
  internal::PrefetchAll(std::span(this, 1));
  netplay::DatagramFate fate{};
  Update([&] {
    internal::PrefetchAll(std::span(lane_.end.get(), 1));
    fate =
        lane_.end->ReceiveDatagram(from, packet, token_for, ToHostTime(context_.clock.Now()),
                                   [this](const auto& to, std::string_view reply) { SendPacket(to, reply); });
  });
  return fate;
}

void Connection::SendPacket(const netplay::DatagramAddress& to, std::string_view packet) {
  RecordSent(packet.size(), /*is_snapshot=*/false);
  WriteBatch::Send(*context_.clients.datagrams, to, packet);
}

void Connection::FlushLane(Instant now) {
  lane_.end->Flush(ToHostTime(now),
                   [this](const auto& to, std::string_view packet) { SendPacket(to, packet); });
  const netplay::ServerLane::Counts counts = lane_.end->TakeCounts();
  Metrics& metrics = context_.metrics;
  CountInputs(counts.late_inputs, counts.dropped_inputs);
  if (counts.snapshot_bytes > 0) metrics.snapshot_bytes.Add(counts.snapshot_bytes);
  if (counts.lost_packets > 0) metrics.lost_datagrams.Add(counts.lost_packets);
  if (counts.fallbacks > 0) metrics.fallbacks.Increment(static_cast<double>(counts.fallbacks));
  if (const bool is_up = lane_.end->sender().path().is_up() && !left_; is_up != counts_as_udp_) {
    counts_as_udp_ = is_up;
    metrics.datagram_clients.Increment(is_up ? 1 : -1);
  }
  if (counts.round_trip) metrics.round_trips.Observe(*counts.round_trip);

  const Instant due(lane_.end->deadline());
  if (due >= lane_turn_) return;
  lane_turn_ = due;
  context_.encoders.Wake(*this, due);
}

ConnectionStats Connection::stats() {
  ConnectionStats stats{carrier_, sent_bytes_, late_inputs_};
  const Lock lock(mutex_);
  if (lane_.end == nullptr) return stats;
  const netplay::PathMonitor& path = lane_.end->sender().path();
  if (path.is_up()) stats.carrier = Carrier::kUdp;
  stats.round_trip = path.round_trip();
  stats.loss = static_cast<double>(path.loss()) / netplay::PathMonitor::kAllLost;
  stats.fallbacks = lane_.end->sender().fallbacks();
  return stats;
}

void Connection::ReceiveClose() {
  Update([&] { session_.ReceiveClose(); });
}

void Connection::OnWritten() {
  Update([&] {
    lane_.end != nullptr ? lane_.end->OnWritten() : session_.OnWritten();
    if (backlog_since_ && !session_.HasOutput()) backlog_since_.reset();
  });
}

void Connection::RecordSent(size_t bytes, bool is_snapshot) {
  const auto count = static_cast<int64_t>(bytes);
  sent_bytes_ += count;
  context_.metrics.sent_bytes.Add(count);
  if (is_snapshot) context_.metrics.snapshot_bytes.Add(count);
}

void Connection::End(EndReason reason, const absl::Status& status) { End(EndingOf(reason, status)); }

void Connection::End(netplay::Ending ending) {
  Update([&] { session_.End(std::move(ending)); });
}

void Connection::Access(FunctionRef<void(Session&)> use) {
  const Lock lock(mutex_);
  const netplay::WorldStatus& world = session_.world();
  const bool had_world = world.content != nullptr;
  const bool was_held_back = world.is_held_back;
  const bool had_output = session_.HasOutput();
  use(session_);
  // With a world, it can read again. With no tick to come, its lane needs a timer.
  const bool can_go_on = (!had_output && session_.HasOutput()) || had_world != (world.content != nullptr) ||
                         (lane_.end != nullptr && world.is_held_back && !was_held_back);
  if (can_go_on && !WriteBatch::Add(*this)) context_.encoders.Wake(*this);
}

std::shared_ptr<const Content> Connection::content() {
  const Lock lock(mutex_);
  return session_.world().content;
}

bool Connection::has_ended() {
  const Lock lock(mutex_);
  return session_.ending().has_value();
}

void Connection::Proceed(Lock& lock) {
  if (std::exchange(proceeding_, true)) return;
  while (!finished_) {
    if (session_.hello() && !session_.ending() && !std::exchange(sought_world_, true)) Join(lock);
    const Instant now = context_.clock.Now();
    std::optional<Session::Action> action =
        lane_.end != nullptr ? lane_.end->NextAction(ToHostTime(now)) : session_.NextAction(ToHostTime(now));
    // Before the client hears of the end, so that its seat is free if it comes straight back.
    if (session_.ending() && !std::exchange(left_, true)) Leave();
    if (!action) {
      if (lane_.end != nullptr) FlushLane(now);
      break;
    }
    finished_ = std::holds_alternative<netplay::Ending>(*action);
    if (finished_) memory_.Set(0);
    if (const auto* message = std::get_if<netplay::ServerMessage>(&*action)) NoteWrite(*message);
    lock.unlock();
    Perform(*std::move(action));
    lock.lock();
  }
  proceeding_ = false;
}

void Connection::Join(Lock& lock) {
  lock.unlock();
  const absl::StatusOr<std::shared_ptr<HostedWorld>> world = find_world_(hello().world);
  lock.lock();
  if (!world.ok()) return session_.End(EndingOf(EndReason::kRefused, world.status()));
  if (const absl::Status room = memory_.Resize(kIdleStreamBytes, "another stream"); !room.ok())
    return session_.End(EndingOf(EndReason::kNoMemory, room));
  world_ = *world;
  if (context_.clients.datagrams != nullptr && netplay::CanUseDatagrams(hello()))
    lane_ = context_.clients.datagrams->Open(session_, self());
  const absl::Status posted = world_->Post([client = self()](WorldRunner& runner) { runner.Admit(client); });
  if (!posted.ok()) session_.End(EndingOf(EndReason::kRefused, posted));
}

void Connection::Leave() {
  if (!session_.watching()) context_.metrics.RecordDisconnect(FactsOf(session_.ending()->reason).label);
  if (lane_.end != nullptr) {
    context_.clients.datagrams->Close(lane_.ticket);
    FlushLane(context_.clock.Now());  // It only counts, since the stream has ended.
  }
  if (world_ == nullptr) return;
  std::exchange(world_, nullptr)->Enqueue([client = self()](WorldRunner& runner) {
    runner.Release(*client);
  });
}

void Connection::Perform(Session::Action action) {
  if (auto* message = std::get_if<netplay::ServerMessage>(&action))
    return transport_.Write(std::move(*message));
  if (std::holds_alternative<Session::Read>(action)) return transport_.Read();
  if (std::holds_alternative<Session::Abort>(action)) return transport_.Abort();
  const auto& [reason, message, code] = std::get<netplay::Ending>(action);
  context_.encoders.Wake(*this);  // So that the scheduler lets go of it.
  transport_.Finish(
      {code == ErrorCode::kOk ? FactsOf(reason).code : static_cast<absl::StatusCode>(code), message});
}

}  // namespace tactus
