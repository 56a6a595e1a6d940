#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <set>

#include "absl/strings/str_cat.h"
#include "services/cli/bot_crowd.h"
#include "services/cli/bot_report.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "services/cli/value_text.h"
#include "sim/base/text.h"
#include "sim/guests/game_registry.h"
#include "tactus/v1/world_service.pb.h"

ABSL_DECLARE_FLAG(uint64_t, seed);
ABSL_FLAG(std::string, mode, "rollback", "How the bots follow the world");
ABSL_FLAG(std::optional<std::string>, seconds, std::nullopt,
          "How long to play once all have joined; otherwise until Ctrl-C");
ABSL_FLAG(int64_t, rtt_ms, 0, "Add this much to the round trip");
ABSL_FLAG(int64_t, jitter_ms, 0, "Vary the round trip by up to this much either way");
ABSL_FLAG(std::optional<int64_t>, first_player, std::nullopt,
          "Number the bots from this; otherwise they take free numbers");

namespace tactus::cli {
namespace {

// Together they stay under the 5 s after which a client gives its stream up.
constexpr int64_t kMaxRoundTripMs = 3000;
constexpr int64_t kMaxJitterMs = 1000;

std::atomic<bool> interrupted = false;

ClientMode ReadMode() {
  const std::string mode = absl::GetFlag(FLAGS_mode);
  if (mode == "ghost") return ClientMode::kGhost;
  return mode == "lockstep" ? ClientMode::kLockstep : ClientMode::kRollback;
}

absl::StatusOr<SimulatedNetwork> ReadNetwork() {
  const SimulatedNetwork network = {.round_trip = std::chrono::milliseconds(absl::GetFlag(FLAGS_rtt_ms)),
                                    .jitter = std::chrono::milliseconds(absl::GetFlag(FLAGS_jitter_ms))};
  RETURN_IF_ERROR(CheckRange("--rtt-ms", network.round_trip.count(), 0, kMaxRoundTripMs));
  RETURN_IF_ERROR(CheckRange("--jitter-ms", network.jitter.count(), 0, kMaxJitterMs));
  return network;
}

absl::StatusOr<v1::World> GetWorld(const Credentials& credentials, const std::string& name) {
  v1::GetWorldRequest request;
  request.set_name(name);
  return Client(credentials).Call<v1::World>(request);
}

absl::StatusOr<std::set<PlayerId>> SeatedPlayers(const Credentials& credentials,
                                                 const std::string& world_name) {
  ASSIGN_OR_RETURN(const v1::World world, GetWorld(credentials, world_name));
  std::set<PlayerId> players;
  for (const v1::Player& player : world.players()) players.insert(player.player());
  return players;
}

// An admin's token is good for any number of bots, and a player's for one.
absl::Status FitToToken(CrowdOptions& options) {
  if (options.connect.credentials.token.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::Caller caller,
                   Client(options.connect.credentials).Call<v1::Caller>(v1::GetCallerRequest()));
  if (!caller.has_player()) return absl::OkStatus();
  if (options.count > 1)
    return absl::PermissionDeniedError("a player's token is for one bot; more need an admin's");
  options.first_player = options.first_player.value_or(caller.player());
  return absl::OkStatus();
}

absl::StatusOr<CrowdOptions> ReadOptions(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string world_name, WorldName(call));
  ASSIGN_OR_RETURN(const Credentials credentials, ReadCredentials());
  CrowdOptions options = {.address = absl::GetFlag(FLAGS_server),
                          .client = {.world = call.arguments[0], .mode = ReadMode(), .game = call.game},
                          .connect = {.credentials = credentials},
                          .count = absl::GetFlag(FLAGS_count).value_or(1),
                          .seed = absl::GetFlag(FLAGS_seed),
                          .first_player = absl::GetFlag(FLAGS_first_player),
                          .seated_players = [=] { return SeatedPlayers(credentials, world_name); }};
  RETURN_IF_ERROR(CheckRange("--count", options.count, 1, kMaxPlayers));
  RETURN_IF_ERROR(
      CheckRange("--first-player", options.first_player.value_or(0), 0, INT64_MAX - options.count));
  ASSIGN_OR_RETURN(options.connect.simulated, ReadNetwork());
  if (const std::optional<std::string> text = absl::GetFlag(FLAGS_seconds)) {
    ASSIGN_OR_RETURN(const double seconds, ParseNumber("--seconds", *text));
    if (seconds <= 0) return UsageError(absl::StrCat("--seconds must be above 0, not ", Quote(*text)));
    options.duration = std::chrono::duration<double>(seconds);
  }
  RETURN_IF_ERROR(FitToToken(options));
  ASSIGN_OR_RETURN(const v1::World world, GetWorld(credentials, world_name));
  options.client.game = GameRegistry(call.game).Choose(world.game());
  return options;
}

// Each bot has a connection, and the usual soft limit is 1,024 files.
void AllowManyConnections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

absl::Status Bots(const Invocation& call) {
  ASSIGN_OR_RETURN(const CrowdOptions options, ReadOptions(call));
  AllowManyConnections();
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = true; });
  ASSIGN_OR_RETURN(const CrowdRecord crowd, RunCrowd(options, interrupted));
  RETURN_IF_ERROR(call.Print(ReportJson(crowd), ReportText(crowd)));
  return Verdict(crowd);
}

}  // namespace

std::vector<Subcommand> BotsCommands() {
  const std::vector<Option> options = {
      {.name = "count", .value = "N", .help = "How many bots; otherwise one"},
      {"mode", "lockstep|rollback|ghost"},
      {"seconds", "S"},
      {"rtt-ms", "N"},
      {"jitter-ms", "N"},
      {"first-player", "P"},
      {"seed", "N"},
      kServerOption};
  return {{"bots", "NAME", "Play in a world with real clients and random inputs", options, Bots,
           "Use the command of the game that the server runs. Ctrl-C leaves, and still reports.\n"
           "It exits with 1 if a bot has a desync or is lost.\n"}};
}

}  // namespace tactus::cli
