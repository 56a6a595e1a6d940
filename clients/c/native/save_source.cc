#include "clients/c/native/save_source.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/world_view.h"
#include "sim/netplay/confirmed_frame.h"
#include "sim/systems/play_rules.h"

namespace tactus::capi {

Result<std::unique_ptr<SaveSource>> SaveSource::Open(const WorldState& state,
                                                     const netplay::SessionOptions& options) {
  if (state.content().settings<PlaySettings>().is_relay())
    return FailedPrecondition("the save is of a relay world, whose rules are not in this library");
  std::unique_ptr<SaveSource> source(new SaveSource(state, options));
  if (options.player && !source->players_.contains(*options.player))
    TACTUS_RETURN_IF_ERROR(source->AddPlayer(*options.player, options.team));
  source->ShowFirstState();
  return source;
}

SaveSource::SaveSource(const WorldState& state, const netplay::SessionOptions& options)
    : LocalSource(options.ghosts),
      world_(state, {.role = WorldOptions::Role::kOffline}),
      own_player_(options.player) {
  // As on a server, nobody goes on holding the keys that were down when the world was saved.
  const RecordType* const input = state.content().game().input_type();
  state.ForEachEntity(Domain::kHidden, 0, [&](Entity entity) {
    if (const auto* seat = WorldView(state).Find<Seat>(entity))
      players_[seat->player].input = input == nullptr ? std::vector<Lane>() : input->defaults;
    return true;
  });
  // Only the speed pauses a world here.
  if (state.paused()) next_.commands.push_back({PauseCommand{false}});
}

Status SaveSource::CheckRoom() const {
  if (std::max(next_.commands.size(), waiting_.size()) < kMaxWaitingCommands) return {};
  return ResourceExhausted(Concat(kMaxWaitingCommands, " commands are waiting for the next update"));
}

Status SaveSource::AddPlayer(PlayerId player, std::optional<TeamId> team) {
  if (player < 0) return InvalidArgument("player must not be negative");
  if (players_.contains(player)) return AlreadyExists(Concat("player ", player, " has a seat already"));
  const int32_t most = world_.state().content().settings<PlaySettings>().max_players;
  if (std::cmp_greater_equal(players_.size(), most))
    return ResourceExhausted(Concat("the world has room for ", most, " players"));
  TACTUS_RETURN_IF_ERROR(CheckRoom());
  players_.try_emplace(player);
  next_.commands.push_back({JoinCommand{player, team}});
  return {};
}

Status SaveSource::RemovePlayer(PlayerId player) {
  TACTUS_RETURN_IF_ERROR(Resolve(player).status());
  TACTUS_RETURN_IF_ERROR(CheckRoom());
  players_.erase(player);
  next_.commands.push_back({LeaveCommand{player}});
  return {};
}

Result<PlayerId> SaveSource::Resolve(std::optional<PlayerId> player) const {
  TACTUS_RETURN_IF_ERROR(failure());
  if (!player) player = own_player_;
  if (!player) return FailedPrecondition("the client has no player of its own: name one that you have added");
  if (!players_.contains(*player)) return NotFound(Concat("player ", *player, " has no seat"));
  return *player;
}

Status SaveSource::SetInput(std::optional<PlayerId> player, const RecordValue& input) {
  TACTUS_ASSIGN_OR_RETURN(const PlayerId id, Resolve(player));
  TACTUS_RETURN_IF_ERROR(world_.state().content().Check(*input.type, input.lanes));
  players_[id].input = input.lanes;
  players_[id].presses.Note(*input.type, input.lanes);
  return {};
}

Result<uint64_t> SaveSource::SendCommand(std::optional<PlayerId> player, const RecordValue& command) {
  const WorldState& state = world_.state();
  TACTUS_ASSIGN_OR_RETURN(const PlayerId id, Resolve(player));
  TACTUS_RETURN_IF_ERROR(CheckRoom());
  TACTUS_RETURN_IF_ERROR(
      state.content().CheckAuthored({.type = command.type, .lanes = command.lanes}, RecordRole::kCommand));
  Waiting& waiting = waiting_.emplace_back(Waiting{++last_sequence_});
  RecordValue value = command;
  const std::optional<std::string_view> over = PlayRules::WhyOver(state);
  waiting.refusal = over ? FailedPrecondition(std::string(*over))
                         : PlayRules::Screen(state, {.player = id, .may_see_everything = true}, value);
  if (waiting.refusal.ok()) {
    waiting.place = next_.commands.size();
    next_.commands.push_back(netplay::FromPlayer({id, std::move(value)}));
  }
  return last_sequence_;
}

bool SaveSource::CanAdvance() const { return !PlayRules::WhyOver(world_.state()); }

Status SaveSource::RunTick() {
  const WorldState& state = world_.state();
  const RecordType* const type = state.content().game().input_type();
  for (auto& [id, player] : players_) {
    if (player.input.empty()) continue;
    const PlayerInput input{id,
                            netplay::WithButtons(*type, player.input, player.presses.Take(state.tick() + 1))};
    if (WorldView(state).HasSeat(id)) {
      netplay::AddInputIfNew(state, input, next_);
    } else {
      next_.inputs.push_back(input);
    }
  }
  return RunFrame(/*advance=*/true);
}

Result<bool> SaveSource::RunWhileStill() {
  if (next_.commands.empty() && waiting_.empty()) return false;
  TACTUS_RETURN_IF_ERROR(RunFrame(/*advance=*/false));
  return true;
}

Status SaveSource::RunFrame(bool advance) {
  next_.advance = advance;
  TACTUS_RETURN_IF_ERROR(world_.Step(next_));
  NoteEvents(world_);
  for (const auto& [sequence, refusal, place] : waiting_)
    outcomes_.push_back({sequence, place ? world_.report().commands[*place].status : refusal});
  waiting_.clear();
  next_.commands.clear();
  next_.inputs.clear();
  return {};
}

}  // namespace tactus::capi
