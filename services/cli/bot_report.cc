#include "services/cli/bot_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "services/cli/table.h"

namespace tactus::cli {
namespace {

using absl::StrCat;
using Bots = std::span<const BotRecord>;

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

}  // namespace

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

}  // namespace tactus::cli
