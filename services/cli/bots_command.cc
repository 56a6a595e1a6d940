#include <atomic>
#include <csignal>
#include <set>

#include "absl/strings/str_cat.h"
#include "services/cli/bot_crowd.h"
#include "services/cli/bot_report.h"
#include "services/cli/commands.h"
#include "services/cli/read_credentials.h"
#include "services/cli/resources.h"
#include "services/cli/value_text.h"
#include "sim/base/text.h"
#include "sim/guests/game_registry.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::cli {
namespace {

// Together they stay under the 5 s after which a client gives its stream up.
constexpr int64_t kMaxRoundTripMs = 3000;
constexpr int64_t kMaxJitterMs = 1000;

std::atomic<bool> interrupted = false;

absl::StatusOr<std::chrono::duration<double>> ParseSeconds(std::string_view flag, std::string_view text) {
  ASSIGN_OR_RETURN(const double seconds, ParseNumber(flag, text));
  if (seconds <= 0) return UsageError(absl::StrCat(flag, " must be above 0, not ", Quote(text)));
  return std::chrono::duration<double>(seconds);
}

struct BotsFlags {
  CrowdOptions crowd;
  std::string mode = "rollback";
  int64_t rtt_ms = 0;
  int64_t jitter_ms = 0;

  void Declare(FlagSet& flags) {
    flags.Add("--count N", &crowd.count, "How many bots").InRange(1, kMaxPlayers);
    flags.Add("--mode lockstep|rollback|ghost", &mode, "How the bots follow the world");
    flags.Add("--seconds S", &crowd.duration, "How long to play once all have joined; otherwise until Ctrl-C",
              ParseSeconds);
    flags.Add("--rtt-ms N", &rtt_ms, "Add this much to the round trip").InRange(0, kMaxRoundTripMs);
    flags.Add("--jitter-ms N", &jitter_ms, "Vary the round trip by up to this much either way")
        .InRange(0, kMaxJitterMs);
    flags.Add("--first-player P", &crowd.first_player,
              "Number the bots from this; otherwise they take free numbers");
    flags.Add("--seed N", &crowd.seed, "The seed of what the players do");
  }
};

ClientMode ModeNamed(std::string_view word) {
  if (word == "ghost") return ClientMode::kGhost;
  return word == "lockstep" ? ClientMode::kLockstep : ClientMode::kRollback;
}

absl::StatusOr<v1::World> GetWorld(Client client, const std::string& name) {
  v1::GetWorldRequest request;
  request.set_name(name);
  return client.Call<v1::World>(request);
}

absl::StatusOr<std::set<PlayerId>> SeatedPlayers(Client client, const std::string& world_name) {
  ASSIGN_OR_RETURN(const v1::World world, GetWorld(std::move(client), world_name));
  std::set<PlayerId> players;
  for (const v1::Player& player : world.players()) players.insert(player.player());
  return players;
}

// An admin's token is good for any number of bots, and a player's for one.
absl::Status FitToToken(Client client, CrowdOptions& options) {
  if (options.connect.credentials.token.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::Caller caller, client.Call<v1::Caller>(v1::GetCallerRequest()));
  if (!caller.has_player()) return absl::OkStatus();
  if (options.count > 1)
    return absl::PermissionDeniedError("a player's token is for one bot; more need an admin's");
  options.first_player = options.first_player.value_or(caller.player());
  return absl::OkStatus();
}

absl::StatusOr<CrowdOptions> ReadOptions(const Invocation& call, const BotsFlags& flags) {
  CrowdOptions options = flags.crowd;
  RETURN_IF_ERROR(
      CheckRange("--first-player", options.first_player.value_or(0), 0, INT64_MAX - options.count));
  ASSIGN_OR_RETURN(const std::string world_name, WorldName(call));
  ASSIGN_OR_RETURN(const Credentials credentials, ReadCredentials(call.connection));
  const Client client(call.connection.server, credentials);
  options.address = call.connection.server;
  options.client = {.world = call.arguments[0], .mode = ModeNamed(flags.mode)};
  options.connect.credentials = credentials;
  options.connect.simulated = {.round_trip = std::chrono::milliseconds(flags.rtt_ms),
                               .jitter = std::chrono::milliseconds(flags.jitter_ms)};
  options.seated_players = [client, world_name] { return SeatedPlayers(client, world_name); };
  RETURN_IF_ERROR(FitToToken(client, options));
  ASSIGN_OR_RETURN(const v1::World world, GetWorld(client, world_name));
  options.client.game = GameRegistry(call.game).Choose(world.game());
  return options;
}

absl::Status PlayWithBots(const Invocation& call, const BotsFlags& flags) {
  ASSIGN_OR_RETURN(const CrowdOptions options, ReadOptions(call, flags));
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = true; });
  ASSIGN_OR_RETURN(const CrowdRecord crowd, RunCrowd(options, interrupted));
  RETURN_IF_ERROR(call.Print(ReportJson(crowd), ReportText(crowd)));
  return Verdict(crowd);
}

}  // namespace

std::vector<Subcommand> BotsCommands() {
  return CallingServer(
      {{"bots", "NAME", "Play in a world with real clients and random inputs", PlayWithBots,
        "Use the command of the game that the server runs. Ctrl-C leaves, and still reports.\n"
        "It exits with 1 if a bot has a desync or is lost.\n"}});
}

}  // namespace tactus::cli
