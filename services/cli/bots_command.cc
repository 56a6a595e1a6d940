#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "services/cli/bot_crowd.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/read_credentials.h"
#include "services/cli/resources.h"
#include "services/cli/table.h"
#include "services/cli/value_text.h"
#include "services/cli/websocket_dialer.h"
#include "sim/base/text.h"
#include "sim/guests/game_registry.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::cli {
namespace {

using absl::StrCat;
using Bots = std::span<const BotRecord>;

// Together they stay under the 5 s after which a client gives its stream up.
constexpr int64_t kMaxRoundTripMs = 3000;
constexpr int64_t kMaxJitterMs = 1000;
constexpr double kMaxLossPercent = 50;

// How the figures of several bots make one.
enum class Total : uint8_t { kSum, kMost, kMean };

struct Figure {
  std::string_view key;
  // Empty for one that only JSON has.
  std::string_view heading;
  uint64_t (*of)(const BotRecord&);
  Total total = Total::kSum;
};

template <auto kMember>
uint64_t Stat(const BotRecord& bot) {
  return bot.stats.*kMember;
}
uint64_t Ticks(const BotRecord& bot) { return bot.ticks; }
uint64_t Inputs(const BotRecord& bot) { return bot.inputs; }
uint64_t RoundTripMs(const BotRecord& bot) {
  return bot.stats.round_trip.raw() / TimeSpan::Milliseconds(1).raw();
}

uint64_t OnUdp(const BotRecord& bot) { return bot.stats.uses_datagrams ? 1 : 0; }

constexpr auto kFigures = std::to_array<Figure>({
    {"ticks", "TICKS", Ticks, Total::kMost},
    {"inputs", "INPUTS", Inputs},
    {"late_inputs", "LATE", Stat<&ClientStats::substituted_inputs>},
    {"rollbacks", "ROLLBACKS", Stat<&ClientStats::rollbacks>},
    {"resimulated_ticks", "RESIMULATED", Stat<&ClientStats::resimulated_ticks>},
    {"stalls", "", Stat<&ClientStats::stalls>},
    {"corrections", "CORRECTIONS", Stat<&ClientStats::corrections>},
    {"hash_checks", "", Stat<&ClientStats::hash_checks>},
    {"desyncs", "DESYNCS", Stat<&ClientStats::desyncs>},
    {"reconnects", "RECONNECTS", Stat<&ClientStats::reconnects>},
    {"on_udp", "UDP", OnUdp},
    {"fallbacks", "", Stat<&ClientStats::fallbacks>},
    {"input_delay", "", Stat<&ClientStats::input_delay>, Total::kMost},
    {"round_trip_ms", "RTT-MS", RoundTripMs, Total::kMean},
    {"bytes_received", "BYTES-IN", Stat<&ClientStats::bytes_received>},
    {"bytes_sent", "BYTES-OUT", Stat<&ClientStats::bytes_sent>},
});

uint64_t TotalOf(const Figure& figure, Bots bots) {
  uint64_t total = 0;
  for (const BotRecord& bot : bots)
    total = figure.total == Total::kMost ? std::max(total, figure.of(bot)) : total + figure.of(bot);
  return figure.total == Total::kMean && !bots.empty() ? total / bots.size() : total;
}

void SetFigures(Bots bots, Json& object) {
  for (const Figure& figure : kFigures) object[figure.key] = TotalOf(figure, bots);
}

Json BotJson(const BotRecord& bot) {
  Json object = {{"id", bot.player}};
  SetFigures({&bot, 1}, object);
  object["desync_reports"] = bot.desync_reports;
  object["error"] = bot.status.ok() ? Json() : Json(bot.status.message());
  return object;
}

template <class Cell>
std::vector<std::string> Row(std::string first, Cell cell) {
  std::vector<std::string> row = {std::move(first)};
  for (const Figure& figure : kFigures) {
    if (!figure.heading.empty()) row.push_back(StrCat(cell(figure)));
  }
  return row;
}

double RoundedSeconds(std::chrono::duration<double> span) { return std::round(span.count() * 1000) / 1000; }

Json ReportJson(const CrowdRecord& crowd) {
  Json object = {{"count", crowd.bots.size()},
                 {"join_seconds", RoundedSeconds(crowd.joining)},
                 {"seconds", RoundedSeconds(crowd.playing)}};
  SetFigures(crowd.bots, object);
  Json& bots = object["bots"] = Json::array();
  for (const BotRecord& bot : crowd.bots) bots.push_back(BotJson(bot));
  return object;
}

std::string ReportText(const CrowdRecord& crowd) {
  Table table;
  table.AddRow(Row("PLAYER", [](const Figure& figure) { return figure.heading; }));
  for (const BotRecord& bot : crowd.bots)
    table.AddRow(Row(StrCat(bot.player), [&](const Figure& figure) { return figure.of(bot); }));
  table.AddRow(Row("all", [&](const Figure& figure) { return TotalOf(figure, crowd.bots); }));
  return absl::StrFormat("%s%d %s joined in %.1f s and played for %.1f s.\n", table.ToString(),
                         crowd.bots.size(), crowd.bots.size() == 1 ? "bot" : "bots", crowd.joining.count(),
                         crowd.playing.count());
}

// An error if a bot was lost or had a desync.
absl::Status Verdict(const CrowdRecord& crowd) {
  const Bots bots = crowd.bots;
  const auto is_lost = [](const BotRecord& bot) { return !bot.status.ok(); };
  if (const auto lost = std::ranges::find_if(bots, is_lost); lost != bots.end()) {
    return absl::Status(lost->status.code(),
                        StrCat("lost ", std::ranges::count_if(bots, is_lost), " of ", bots.size(),
                               " bots; player ", lost->player, ": ", lost->status.message()));
  }
  const auto desynced =
      std::ranges::count_if(bots, [](const BotRecord& bot) { return bot.stats.desyncs > 0; });
  if (desynced == 0) return absl::OkStatus();
  return absl::DataLossError(StrCat(desynced, " of ", bots.size(),
                                    " bots had a desync; `tactus synctest` finds the system at fault"));
}

std::atomic<bool> interrupted = false;

absl::StatusOr<std::chrono::duration<double>> ParseSeconds(std::string_view flag, std::string_view text) {
  ASSIGN_OR_RETURN(const double seconds, ParseNumber(flag, text));
  if (seconds <= 0) return UsageError(absl::StrCat(flag, " must be above 0, not ", Quote(text)));
  return std::chrono::duration<double>(seconds);
}

absl::StatusOr<double> ParsePercent(std::string_view flag, std::string_view text) {
  ASSIGN_OR_RETURN(const double percent, ParseNumber(flag, absl::StripSuffix(text, "%")));
  if (percent < 0 || percent > kMaxLossPercent)
    return UsageError(absl::StrCat(flag, " must be from 0 to ", kMaxLossPercent, ", not ", Quote(text)));
  return percent;
}

struct BotsFlags {
  CrowdOptions crowd;
  std::string mode = "rollback";
  int64_t rtt_ms = 0;
  int64_t jitter_ms = 0;
  std::string transport = "udp";
  std::optional<double> loss_percent;
  std::optional<int64_t> input_delay;
  std::optional<int64_t> max_rollback;

  void Declare(FlagSet& flags) {
    flags.Add("--count N", &crowd.count, "How many bots").InRange(1, kMaxPlayers);
    flags
        .Add("--simulated N", &crowd.simulated,
             "How many of them keep a world; the rest only send and receive")
        .InRange(1, kMaxPlayers);
    flags.Add("--mode lockstep|rollback|ghost", &mode, "How the bots follow the world");
    flags.Add("--seconds S", &crowd.duration, "How long to play once all have joined; otherwise until Ctrl-C",
              ParseSeconds);
    flags.Add("--rtt-ms N", &rtt_ms, "Add this much to the round trip").InRange(0, kMaxRoundTripMs);
    flags.Add("--jitter-ms N", &jitter_ms, "Vary the round trip by up to this much either way")
        .InRange(0, kMaxJitterMs);
    flags.Add("--loss PERCENT", &loss_percent, "Lose this share of the packets in each direction",
              ParsePercent);
    flags.Add("--transport grpc|websocket|udp", &transport,
              "What carries play; with websocket, --server is the web port");
    flags
        .Add("--input-delay N", &input_delay,
             "A rollback bot's input delay in ticks; otherwise it follows the latency")
        .InRange(0, netplay::SimulationOptions::kMaxTicks);
    flags
        .Add("--max-rollback N", &max_rollback,
             "The most ticks that it runs ahead; otherwise half a second's")
        .InRange(1, netplay::SimulationOptions::kMaxTicks);
    flags.Add("--first-player P", &crowd.first_player,
              "Number the bots from this; otherwise they take free numbers");
    flags.Add("--seed N", &crowd.seed, "The seed of what the players do");
  }
};

ClientMode ModeNamed(std::string_view word) {
  if (word == "ghost") return ClientMode::kGhost;
  return word == "lockstep" ? ClientMode::kLockstep : ClientMode::kRollback;
}

absl::StatusOr<std::set<PlayerId>> SeatedPlayers(Client client, const v1::GetWorldRequest& request) {
  ASSIGN_OR_RETURN(const v1::World world, client.Call<v1::World>(request));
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

absl::Status UseGrpcPort(const Invocation& call, CrowdOptions& options) {
  ASSIGN_OR_RETURN(const auto get_world, RequestFor<v1::GetWorldRequest>(call));
  Client client(call.connection.server, options.connect.credentials);
  options.new_dialer = [address = call.connection.server, credentials = options.connect.credentials] {
    return internal::GrpcDialer(address, credentials);
  };
  options.seated_players = [client, get_world] { return SeatedPlayers(client, get_world); };
  RETURN_IF_ERROR(FitToToken(client, options));
  ASSIGN_OR_RETURN(const v1::World world, client.Call<v1::World>(get_world));
  options.games = {GameRegistry(call.game).Choose(world.game())};
  return absl::OkStatus();
}

// Bots then make no other call, and find the game and the free seats by being refused.
absl::Status UseWebPort(const Invocation& call, CrowdOptions& options) {
  options.new_dialer = [address = call.connection.server, credentials = options.connect.credentials] {
    return WebSocketDialer(address, credentials);
  };
  options.seated_players = [] { return std::set<PlayerId>(); };
  options.games = GameRegistry(call.game).all();
  return options.new_dialer().status();
}

absl::StatusOr<CrowdOptions> ReadOptions(const Invocation& call, const BotsFlags& flags) {
  CrowdOptions options = flags.crowd;
  RETURN_IF_ERROR(
      CheckRange("--first-player", options.first_player.value_or(0), 0, INT64_MAX - options.count));
  ASSIGN_OR_RETURN(options.connect.credentials, ReadCredentials(call.connection));
  options.client = {.world = call.arguments[0], .mode = ModeNamed(flags.mode)};
  netplay::SimulationOptions& simulation = options.client.simulation;
  simulation.max_rollback = static_cast<int32_t>(flags.max_rollback.value_or(0));
  simulation.input_delay = static_cast<int32_t>(flags.input_delay.value_or(0));
  if (flags.input_delay) simulation.max_input_delay = {};
  options.connect.simulated = {.round_trip = std::chrono::milliseconds(flags.rtt_ms),
                               .jitter = std::chrono::milliseconds(flags.jitter_ms),
                               .loss_percent = flags.loss_percent.value_or(0)};
  options.connect.datagrams = flags.transport == "udp";
  RETURN_IF_ERROR(flags.transport == "websocket" ? UseWebPort(call, options) : UseGrpcPort(call, options));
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
