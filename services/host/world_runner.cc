#include "services/host/world_runner.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/host/write_batch.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus {
namespace {

// The memory of a world that gets no commands is counted again after this many frames.
constexpr uint64_t kFramesPerRecount = 16;

absl::Status MatchIsOver(std::string_view id) {
  return absl::FailedPreconditionError(absl::StrCat("the match in world '", id, "' has ended"));
}

}  // namespace

WorldRunner::WorldRunner(const HostContext& context, Broadcast& broadcast, std::shared_ptr<StepGate> gate,
                         std::string id, int64_t epoch, absl::StatusOr<World> world, WorldJournal journal)
    : context_(context),
      broadcast_(broadcast),
      id_(std::move(id)),
      epoch_(epoch),
      gate_(std::move(gate)),
      journal_(std::move(journal)) {
  if (world.ok()) {
    play_.Start(world->state(), ToHostTime(context_.clock.Now()), journal_.TakeSeatNotes());
    Adopt(*std::move(world), epoch);
  } else {
    Fail(world.status().message());
  }
  gauge_.Set(run_state());
}

RunState WorldRunner::run_state() const {
  if (!refusal_.ok()) return RunState::kFailed;
  const WorldState& state = world_->state();
  if (PlayRules::WhyOver(state)) return RunState::kEnded;
  return state.paused() ? RunState::kPaused : play_.IsIdle(state) ? RunState::kIdle : RunState::kRunning;
}

void WorldRunner::Hash() {
  if (refusal_.ok() && !hash_) journal_.NoteHash(hash_.emplace(world_->state().Hash()));
}

WorldInfo WorldRunner::Describe() {
  Hash();
  return Summary();
}

void WorldRunner::NoteState() {
  const WorldState& state = world_->state();
  last_frame_.state = run_state();
  last_frame_.frame = static_cast<int64_t>(state.frame());
  last_frame_.tick = state.tick();
  last_frame_.entity_count = static_cast<int64_t>(state.entity_count());
  last_frame_.result = WorldView(state).Singleton<MatchResult>();
}

std::string WorldRunner::DescribeStep() const {
  return absl::StrCat("tick ", stepping_tick_, ", in ", supervisor_->Activity());
}

WorldInfo WorldRunner::Summary() const {
  WorldInfo info = last_frame_;
  info.id = id_;
  info.epoch = epoch_;
  if (!refusal_.ok()) info.state = RunState::kFailed;
  info.oldest_tick = journal_.oldest_tick();
  info.failure = failure_;
  info.hash = hash_;
  info.viewer_count = viewer_count();
  info.players = play_.seating().players();
  info.desync_count = desync_count_;
  return info;
}

WorldStats WorldRunner::Stats() const {
  WorldStats stats;
  meter_.Fill(stats);
  clients_.Fill(stats);
  return stats;
}

absl::StatusOr<const WorldState*> WorldRunner::State() const {
  RETURN_IF_ERROR(refusal_);
  return &world_->state();
}

absl::StatusOr<WorldState> WorldRunner::Copy() const {
  RETURN_IF_ERROR(refusal_);
  WorldState copy;
  world_->Save(copy);
  return copy;
}

void WorldRunner::Replace(World world, int64_t epoch, WorldJournal journal) {
  const absl::Status restored =
      absl::AbortedError(absl::StrCat("world '", id_, "' was restored during the call"));
  RefuseCommands(restored);
  steps_.RefuseAll(restored);
  std::exchange(journal_, std::move(journal)).Publish(nullptr);
  schedule_.EndStall();
  Adopt(std::move(world), epoch);
  play_.Restart(world_->state(), world_status());
  seats_are_stale_ = play_.seating().waiting_commands() > 0;
}

void WorldRunner::Adopt(World world, int64_t epoch) {
  // Its former supervisor goes first, since two shares of a large world could leave no room for others.
  world.SetSupervisor(nullptr);
  supervisor_ = std::make_shared<SystemTimer>(context_.memory, Need::kUnderWay);
  supervisor_->Accept(world.state());
  world.SetSupervisor(supervisor_);
  world_ = std::make_shared<World>(std::move(world));
  last_frame_.content = world_->state().shared_content();
  epoch_ = epoch;
  refusal_ = absl::OkStatus();
  failure_.clear();
  hash_.reset();
  expire_again_.reset();
  schedule_.Stop();
  NoteState();
  UpdatePace();
  entities_.Admit(last_frame_.entity_count);
  LogReport();
  broadcast_.feed().Restart(*world_, world_status());
}

std::optional<World> WorldRunner::Close(const absl::Status& reason) {
  const std::shared_ptr<World> world = world_;
  Stop(reason);
  journal_.Publish(nullptr);
  gauge_.Set(std::nullopt);
  return world == nullptr ? std::nullopt : std::optional(std::move(*world));
}

void WorldRunner::FailWithoutWorld(std::string_view cause) {
  broadcast_.feed().LeaveScreen();
  Log(absl::StrCat("the world failed: ", cause));
  Fail(cause);
}

void WorldRunner::StopWithoutWorld(const absl::Status& reason) {
  broadcast_.feed().LeaveScreen();
  Stop(reason);
}

void WorldRunner::Fail(std::string_view cause) {
  LOG(ERROR) << "world " << id_ << ": it has failed: " << cause;
  failure_ = cause;
  Stop(absl::FailedPreconditionError(absl::StrCat("world '", id_, "' has failed: ", cause)));
}

void WorldRunner::Stop(const absl::Status& reason) {
  refusal_ = reason;
  schedule_.Stop();
  RefuseCommands(reason);
  steps_.RefuseAll(reason);
  const netplay::Ending ending = EndingOf(netplay::EndReason::kWorldEnded, reason);
  play_.EndAll(ending);
  broadcast_.feed().EndAll(ending);
  SendRepliesWhenDurable();
  hash_.reset();
  journal_.DropCopy();
  world_ = nullptr;
  supervisor_ = nullptr;
}

void WorldRunner::LogReport() {
  const FrameReport& report = world_->report();
  for (size_t i = 0; i < report.log_size(); ++i)
    Log(report.log_entry(i).category, report.log_entry(i).message);
  if (report.dropped_log_entries == 0) return;
  context_.metrics.dropped_log_entries.Increment(report.dropped_log_entries);
  Log(absl::StrCat(report.dropped_log_entries, " more entries of this frame were dropped"));
}

void WorldRunner::Log(std::string_view category, std::string_view message) {
  context_.log.Append({.world = id_,
                       .epoch = epoch_,
                       .tick = last_frame_.tick,
                       .category = std::string(category),
                       .message = std::string(message)},
                      /*idle=*/!has_clients() && category != "world");
}

// Commands, pauses and steps.

absl::Status WorldRunner::CheckRoom(size_t waiting) const {
  RETURN_IF_ERROR(refusal_);
  RETURN_IF_ERROR(journal_.Trouble());
  return std::cmp_less(waiting, context_.limits.max_queued_calls) ? absl::OkStatus()
                                                                  : WorldIsBusy(id_, waiting);
}

absl::Status WorldRunner::MakeRoomFor(const Command& command) {
  const Content& content = world_->state().content();
  absl::Status room = supervisor_->ExpectCommand(content, command);
  if (const auto* spawn = std::get_if<SpawnCommand>(&command.action); spawn != nullptr && room.ok())
    room = entities_.Reserve(EntitiesOf(content, *spawn));
  // With other commands waiting, their frame does this.
  if (!room.ok() && on_applied_.empty()) GiveRoomBack();
  return room;
}

void WorldRunner::GiveRoomBack() {
  CountEntities();
  if (refusal_.ok()) supervisor_->Recount(world_->state()).IgnoreError();
}

void WorldRunner::Submit(Command command, OnApplied done) {
  absl::Status room = CheckRoom(on_applied_.size());
  if (room.ok()) room = MakeRoomFor(command);
  if (!room.ok()) return done(std::move(room), nullptr, {});
  next_frame_.commands.push_back(std::move(command));
  on_applied_.push_back(std::move(done));
}

absl::Status WorldRunner::SetPaused(bool paused, std::function<void(const absl::Status&)> done) {
  RETURN_IF_ERROR(refusal_);
  RETURN_IF_ERROR(journal_.Trouble());
  if (world_->state().paused() == paused) {
    done(absl::OkStatus());
    return absl::OkStatus();
  }
  if (!paused && run_state() == RunState::kEnded) return MatchIsOver(id_);
  steps_.RefuseAll(absl::AbortedError(absl::StrCat("world '", id_, "' was resumed during the step")));
  QueuePause(paused, [done = std::move(done)](const absl::Status& status, auto&&...) { done(status); });
  return absl::OkStatus();
}

void WorldRunner::QueuePause(bool paused, OnApplied done) {
  next_frame_.commands.push_back(
      {PauseCommand{paused}, run_state() == RunState::kEnded ? "server" : "admin"});
  on_applied_.push_back(std::move(done));
  owes_frame_ = true;
}

void WorldRunner::Step(StepOrder order) {
  absl::Status status = CheckRoom(steps_.size());
  if (run_state() == RunState::kEnded) status = MatchIsOver(id_);
  if (run_state() == RunState::kRunning || run_state() == RunState::kIdle) {
    status = absl::FailedPreconditionError(absl::StrCat("world '", id_, "' is running; pause it first"));
  }
  if (!status.ok()) return order.done(status, 0);
  steps_.Add(std::move(order));
}

bool WorldRunner::RunSteps(Instant slice_end) {
  if (steps_.empty()) return true;
  steps_.BeginSlice();
  while (steps_.wants_tick() && run_state() == RunState::kPaused && journal_.HasRoom(context_.clock.Now())) {
    if (!RunFrame(/*advance=*/true)) return false;
    if (!refusal_.ok()) return true;
    steps_.CountTick();
    if (context_.clock.Now() >= slice_end) break;
  }
  steps_.EndSlice(/*world_can_step=*/run_state() == RunState::kPaused);
  return true;
}

void WorldRunner::RefuseCommands(const absl::Status& reason) {
  next_frame_.commands.clear();
  owes_frame_ = false;
  GiveRoomBack();
  for (const OnApplied& done : std::exchange(on_applied_, {})) done(reason, nullptr, {});
}

absl::Status WorldIsBusy(std::string_view id, size_t waiting) {
  return absl::ResourceExhaustedError(
      absl::StrCat("world '", id, "' is busy: ", waiting, " calls are waiting"));
}

// Letting clients in and out.

void WorldRunner::Admit(const std::shared_ptr<Connection>& client) {
  if (client->has_ended()) return;
  const bool takes_seat = !client->watching() && client->hello().player;
  absl::Status status = takes_seat ? CheckRoom(play_.seating().waiting_commands()) : refusal_;
  if (expire_again_) status = absl::NotFoundError(absl::StrCat("world '", id_, "' has expired"));
  if (!status.ok()) return client->End(netplay::EndReason::kRefused, status);
  clients_.Add(client);
  VLOG(1) << "world " << id_ << ": " << DescribeClient(*client) << " has come";
  if (client->watching()) return broadcast_.feed().Add(client);
  play_.Admit(client, world_->state(), world_status(), ToHostTime(context_.clock.Now()));
}

void WorldRunner::OnGhostAdmitted(const netplay::PeerPtr& peer) { broadcast_.feed().Add(peer); }

void WorldRunner::OnShipment(netplay::StateShipment shipment) {
  context_.encoders.Post(
      [shared = std::make_shared<netplay::StateShipment>(std::move(shipment))] { shared->Ship(); });
}

void WorldRunner::OnDesync() {
  ++desync_count_;
  context_.metrics.desyncs.Increment();
  LOG_EVERY_N_SEC(WARNING, 10) << "world " << id_
                               << ": a client's state is wrong; the admin log has the report";
}

void WorldRunner::Release(const Connection& client) {
  if (refusal_.ok()) play_.Release(client, world_->state(), ToHostTime(context_.clock.Now()));
  broadcast_.feed().Remove(client);
  if (clients_.Remove(client)) VLOG(1) << "world " << id_ << ": " << DescribeClient(client) << " has gone";
}

void WorldRunner::SendRepliesWhenDurable() {
  if (netplay::HeldReplies held = play_.TakeHeldReplies(); !held.empty())
    journal_.AfterCommit([held = std::move(held)] { held.Release(); });
  // Their streams stay open until they are answered, so these must hear of a commit that fails too.
  if (netplay::HeldReplies last = play_.TakeLastReplies(); !last.empty())
    journal_.WhenDurable([last = std::move(last)](const absl::Status& stored) { last.Finish(stored.ok()); });
}

netplay::WorldStatus WorldRunner::world_status() const {
  const WorldState& state = world_->state();
  return {state.shared_content(),
          {epoch_, state.frame()},
          state.tick(),
          ToHostTime(schedule_.Promise(context_.clock.Now())),
          schedule_.is_held_back()};
}

// When to make a frame, and how.

std::optional<Instant> WorldRunner::Run(Instant slice_end) {
  if (!gauge_.counted()) return kNever;  // It is closed.
  const WriteBatch batch(&context_.encoders);
  if (!RunFrames(slice_end)) return std::nullopt;
  const Instant now = context_.clock.Now();
  const std::optional<Instant> after_stall = CheckStall(now);
  SendRepliesWhenDurable();
  if (has_clients()) journal_.NoteSeen();
  journal_.Publish(refusal_.ok() ? &*world_ : nullptr);
  last_frame_.state = run_state();
  gauge_.Set(last_frame_.state);
  if (!refusal_.ok()) return kNever;
  const netplay::WorldStatus status = world_status();
  const Instant next_serve(play_.Serve(*world_, status, ToHostTime(now)));
  const Instant next_offer = broadcast_.Offer(*world_, status, now);
  if (after_stall) return std::min({next_serve, next_offer, *after_stall});
  if (!steps_.empty() || NeedsStillFrame()) return now;
  return std::min({next_serve, next_offer, CheckExpiry(), schedule_.NextTry()});
}

bool WorldRunner::RunFrames(Instant slice_end) {
  if (owes_frame_ && !RunFrame(/*advance=*/false)) return false;
  UpdatePace();
  if (!RunDueTicks(slice_end)) return false;
  if (NeedsStillFrame() && journal_.HasRoom(context_.clock.Now()) && !RunFrame(/*advance=*/false))
    return false;
  if (!RunSteps(slice_end)) return false;
  if (run_state() != RunState::kEnded || world_->state().paused()) return true;
  // So that every client and every replay sees time stop.
  QueuePause(true, [](auto&&...) {});
  return RunFrame(/*advance=*/false);
}

std::optional<Instant> WorldRunner::CheckStall(Instant now) {
  const bool has_frames = schedule_.IsDue(now) || !steps_.empty() || NeedsStillFrame();
  if (!has_frames || journal_.HasRoom(now)) {
    schedule_.EndStall();
    return std::nullopt;
  }
  if (const absl::Status trouble = journal_.Trouble(); !trouble.ok()) {
    RefuseCommands(trouble);
    steps_.RefuseAll(trouble);
  }
  return schedule_.Stall(now);
}

bool WorldRunner::NeedsStillFrame() const {
  if (!refusal_.ok() || (schedule_.running() && !schedule_.waits_for_input() && !seats_are_stale_))
    return false;
  return !on_applied_.empty() || play_.HasCommands(/*standing_still=*/!schedule_.running());
}

Instant WorldRunner::CheckExpiry() {
  const Instant due = expire_again_.value_or(Instant(play_.ExpiresAt(world_->state())));
  const Instant now = context_.clock.Now();
  if (now < due) return due;
  context_.expire(id_, epoch_);
  return *(expire_again_ = now + std::chrono::seconds(10));
}

bool WorldRunner::RunDueTicks(Instant slice_end) {
  // A tick that is due runs even if calls took the whole slice.
  for (Instant now = context_.clock.Now(); schedule_.IsDue(now) && journal_.HasRoom(now);) {
    // The socket's own thread lets packets gather, so that it wakes seldom.
    if (context_.clients.datagrams != nullptr && has_clients()) context_.clients.datagrams->Poll();
    clients_.Prefetch();
    if (!schedule_.TakeTick(now, Instant(play_.TickReadyAt(world_->state(), ToHostTime(now))))) break;
    if (!RunFrame(/*advance=*/true)) return false;
    now = context_.clock.Now();
    if (now >= slice_end) break;
  }
  return true;
}

bool WorldRunner::RunFrame(bool advance) {
  next_frame_.advance = advance;
  play_.Fill(world_->state(), /*standing_still=*/!schedule_.running(), next_frame_);
  seats_are_stale_ = false;
  owes_frame_ = false;
  hash_.reset();
  stepping_tick_ = last_frame_.tick + (advance ? 1 : 0);
  // The step uses only these, which are this thread's own if it is given up.
  const std::shared_ptr<World> world = world_;
  Frame frame = std::exchange(next_frame_, {});
  Status stepped;
  WriteBatch::Flush();
  meter_.BeginFrame(advance, *supervisor_);
  if (!StepGate::Pass(gate_, [&] { stepped = world->Step(frame); })) return false;
  next_frame_ = std::move(frame);
  SettleFrame(ToAbsl(stepped),
              meter_.EndFrame(advance, *supervisor_, world->state().content().settings().tick_rate));
  return true;
}

void WorldRunner::SettleFrame(absl::Status status, Duration work) {
  const WorldState& state = world_->state();
  NoteState();
  if (status.ok()) status = entities_.CheckGrowth(last_frame_.entity_count);
  // Tables and buffers have asked before they grew, and the modules' states have not.
  if (status.ok() && (!next_frame_.commands.empty() || state.frame() % kFramesPerRecount == 0))
    status = supervisor_->Recount(state);
  if (status.ok()) status = journal_.Record(next_frame_, state, work);
  LogReport();
  if (!status.ok()) {
    Log(absl::StrCat("the world failed: ", status.message()));
    return Fail(status.message());
  }
  UpdatePace();
  CountEntities();
  // First, so that a player gets the events of the frame that it joins in.
  play_.Settle(next_frame_, *world_, world_status());
  last_frame_.state = run_state();  // A player who has come or gone can have changed it.
  journal_.AddNote(play_.TakeNote(journal_.wants_whole_note()));
  broadcast_.feed().Record(*world_);
  next_frame_.commands.clear();
  const std::vector<OnApplied> callbacks = std::exchange(on_applied_, {});
  for (size_t i = 0; i < callbacks.size(); ++i) {
    const CommandResult& result = world_->report().commands[i];
    callbacks[i](ToAbsl(result.status), result.status.ok() ? &world_->state() : nullptr, result.spawned);
  }
}

void WorldRunner::UpdatePace() {
  if (run_state() != RunState::kRunning) {
    schedule_.Stop();
  } else if (!schedule_.running()) {
    // A large world would make those late that tick with it.
    const bool is_small = world_->state().memory_bytes() <= netplay::kSmallWorldBytes;
    schedule_.Start(context_.clock.Now(), world_->state().content().settings().tick_rate,
                    is_small ? &context_.phases : nullptr);
  }
}

}  // namespace tactus
