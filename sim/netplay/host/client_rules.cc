#include "sim/netplay/host/client_rules.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/netplay/identity.h"
#include "sim/systems/play_rules.h"

namespace tactus::netplay {
namespace {

constexpr int32_t kMinSnapshotBytes = 64;
constexpr int32_t kMinWindow = 32;

bool RunsTheRules(ClientMode mode) { return mode == ClientMode::kLockstep || mode == ClientMode::kRollback; }

std::string Describe(const GameIdentity& game) {
  return Concat(Quote(game.name), " version ", game.version, " on rules ", game.rules_version);
}

template <class Span>
int32_t Milliseconds(Span span) {
  return static_cast<int32_t>(std::chrono::duration_cast<std::chrono::milliseconds>(span).count());
}

}  // namespace

Status CheckHello(const Hello& hello) {
  if (hello.player.value_or(0) < 0) return InvalidArgument("player must not be negative");
  if (hello.team.value_or(0) < 0) return InvalidArgument("team must not be negative");
  if (hello.team && !hello.player) return InvalidArgument("a spectator cannot have a team");
  if (hello.max_snapshot_bytes != 0 && hello.max_snapshot_bytes < kMinSnapshotBytes)
    return InvalidArgument(Concat("max_snapshot_bytes must be 0, or at least ", kMinSnapshotBytes));
  if (RunsTheRules(hello.mode) && !hello.game)
    return InvalidArgument("a lockstep or rollback client must say which game it has");
  const size_t token_bytes = hello.resume_token.size();
  if ((token_bytes != 0 || hello.resuming) && (token_bytes < kMinTokenBytes || token_bytes > kMaxTokenBytes))
    return InvalidArgument(
        Concat("resume_token must have ", kMinTokenBytes, " to ", kMaxTokenBytes, " bytes"));
  return CheckView(hello.view);
}

Status CheckView(const View& view) {
  return view.radius && *view.radius < 0 ? InvalidArgument("view: radius must not be negative") : Status();
}

Status CheckInput(const Input& input, const Content& content) {
  if (input.tick < 0) return InvalidArgument("input: tick must not be negative");
  if (input.view_lag < 0) return InvalidArgument("input: view_lag must not be negative");
  if (input.unchanged) {
    return input.lanes.empty() && input.opaque.empty()
               ? Status()
               : InvalidArgument("input: an unchanged one can have no value");
  }
  if (content.settings<PlaySettings>().is_relay()) {
    if (!input.lanes.empty()) return InvalidArgument("input: a relay world takes only opaque ones");
    if (input.opaque.size() <= RelayInput::kMaxBytes) return {};
    return InvalidArgument(Concat("input: an opaque one can have at most ", RelayInput::kMaxBytes, " bytes"));
  }
  if (!input.opaque.empty()) return InvalidArgument("input: only a relay world takes opaque ones");
  const RecordType* type = content.game().input_type();
  if (type == nullptr) return InvalidArgument("input: this game takes none");
  if (input.lanes.size() != type->lane_count) {
    return InvalidArgument(
        Concat("input: ", type->name, " has ", type->lane_count, " lanes, not ", input.lanes.size()));
  }
  const Status values = content.Check(*type, input.lanes);
  return values.ok() ? Status() : InvalidArgument("input: " + values.message());
}

Result<RecordValue> ReadCommand(const PlayerCommand& command, const Game& game) {
  if (command.sequence == 0) return InvalidArgument("command: sequence must be above 0");
  // Its role would tell a player of a type that only the server has.
  if (const RecordType* other = game.FindType(command.type); other != nullptr &&
                                                             other->options.side == Side::kServerOnly &&
                                                             other->options.role != RecordRole::kCommand)
    return InvalidArgument("command: unknown command " + Quote(command.type));
  const Result<const RecordType*> type = game.GetType(command.type, RecordRole::kCommand);
  if (!type.ok()) return InvalidArgument("command: " + type.status().message());
  const size_t lane_count = (*type)->lane_count;
  if (lane_count > kMaxCommandLanes) {
    return InvalidArgument(Concat("command: ", command.type, " has ", lane_count,
                                  " lanes, and a player can send at most ", kMaxCommandLanes));
  }
  if (command.lanes.size() > lane_count)
    return InvalidArgument(
        Concat("command: ", command.type, " has ", lane_count, " lanes, not ", command.lanes.size()));
  RecordValue value{.type = *type, .lanes = command.lanes};
  value.lanes.resize(lane_count);
  return value;
}

std::optional<Ending> RefusalOf(const Hello& hello, const Content& content,
                                FunctionRef<uint64_t()> content_hash) {
  using enum EndReason;
  const char* const mode = EnumNames(hello.mode)[static_cast<size_t>(hello.mode)];
  const PlaySettings& play = content.settings<PlaySettings>();
  if (!play.Allows(hello.mode))
    return Ending{kRefused, Concat("this world does not allow ", mode, " clients")};
  if (RunsTheRules(hello.mode) && HasSecrets(content.game()))
    return Ending{kRefused, Concat("this game has server-only systems or components, so it admits no ", mode,
                                   " clients")};
  if (RunsTheRules(hello.mode) && play.modes.empty() && !hello.may_see_everything) {
    return Ending{kDenied, Concat("a ", mode,
                                  " client gets the whole world, so the scene must list that mode under "
                                  "play.modes, or the token must have whole_world")};
  }
  if (const GameIdentity own = IdentityOf(content.game()); hello.game.value_or(own) != own)
    return Ending{kRefused, Concat("the client has ", Describe(*hello.game), ", and the server has ",
                                   Describe(own), "; build both from the same game")};
  if (hello.types_hash != 0 && hello.types_hash != ReplicatedTypesHash(content.game()))
    return Ending{kWrongTypes,
                  "the client's replicated types are not the server's; build both from the same game"};
  if (hello.content_hash != 0 && hello.content_hash != content_hash())
    return Ending{kRefused, "the world's settings or prototypes are not those that the client expects"};
  return std::nullopt;
}

PlayLimits LimitsFor(const Hello& hello, const Content& content, const Timeouts& timeouts, int32_t max_rate) {
  const WorldSettings& settings = content.settings();
  const auto& play = content.settings<PlaySettings>();
  const ReplicationSettings& replication = settings.replication;
  const int32_t window = std::max(kMinWindow, settings.tick_rate);
  // An input, a view, an acknowledgement and a ping for each tick, and more for a client with a fast display.
  const int32_t rate = max_rate > 0 ? max_rate : 4 * settings.tick_rate + 240;
  int32_t budget = replication.max_snapshot_bytes.value_or(hello.max_snapshot_bytes);
  if (hello.max_snapshot_bytes != 0) budget = std::min(budget, hello.max_snapshot_bytes);
  return {.window = window,
          .acknowledge_every = window / 2,
          .stall_timeout_ms = Milliseconds(timeouts.stall),
          .max_input_lead = 2 * window,
          .max_messages_per_second = rate,
          // What a stalled network lets through at once.
          .max_message_burst = 10 * rate,
          .full_state_interval_ms = 1000,
          .max_snapshot_bytes = budget,
          .max_view_radius = replication.max_view_radius,
          .free_view = replication.free_view,
          .silence_timeout_ms = Milliseconds(timeouts.silence),
          .hold_seat_ms = Milliseconds(ToHostTime(play.hold_seat)),
          .strict = play.pacing == Pacing::kStrict};
}

}  // namespace tactus::netplay
