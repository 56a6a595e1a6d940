#include "services/cli/resources.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/empty.pb.h"
#include "services/cli/escape.h"
#include "services/cli/value_text.h"

namespace tactus::cli {
namespace {

using absl::StrCat;

// The server checks ids. A slash is refused here, because the server would take it for part of the name.
absl::StatusOr<std::string> Segment(std::string_view collection, std::string_view id) {
  if (id.find('/') == std::string_view::npos) return StrCat(collection, "/", id);
  return UsageError(StrCat("a name is 1 to 63 lower-case letters, digits and hyphens, not ", Quote(id)));
}

std::string PositionText(const v1::Entity& entity) {
  // A game that has a Position of its own calls the built-in by its full name.
  auto position = entity.components().find("tactus.Position");
  if (position == entity.components().end()) position = entity.components().find("Position");
  if (position == entity.components().end()) return "-";
  const auto& fields = position->second.fields().fields();
  return fields.contains("value") ? ToText(fields.at("value")) : "-";
}

std::string OrDash(const std::string& text) { return text.empty() ? "-" : text; }

void AppendPlayer(std::string* text, const v1::Player& player) {
  const bool is_held = player.mode() == v1::CLIENT_MODE_UNSPECIFIED;
  absl::StrAppend(text, player.player(), " (",
                  is_held ? "away" : EnumWord(*v1::ClientMode_descriptor(), player.mode()), ")");
}

std::string ResultText(const v1::MatchResult& result) {
  std::vector<std::string> winners;
  if (result.has_winner()) winners.push_back(StrCat("player ", result.winner()));
  if (result.has_winning_team()) winners.push_back(StrCat("team ", result.winning_team()));
  return StrCat(winners.empty() ? "no winner" : absl::StrJoin(winners, " and ") + " won",
                result.reason().empty() ? "" : StrCat(" (", Printable(result.reason()), ")"));
}

std::string CostText(const v1::WorldStats& stats) {
  return absl::StrFormat(
      "Ticks: %.3f ms each (at most %.3f), %.3f ms late (at most %.3f), %d given up\nSent: %d bytes\n",
      stats.mean_tick_seconds() * 1e3, stats.max_tick_seconds() * 1e3, stats.mean_lateness_seconds() * 1e3,
      stats.max_lateness_seconds() * 1e3, stats.skipped_ticks(), stats.sent_bytes());
}

}  // namespace

absl::StatusOr<std::string> WorldName(const Invocation& call) { return Segment("worlds", call.arguments[0]); }

absl::StatusOr<std::string> SaveName(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string world, WorldName(call));
  return Segment(world + "/saves", call.arguments[1]);
}

Cells ToCells(const v1::World& world) {
  return {{"WORLD", LastSegment(world.name())},
          {"STATE", EnumWord(*v1::World::State_descriptor(), world.state())},
          {"TICK", StrCat(world.tick())},
          {"HASH", OrDash(world.hash())},
          {"ENTITIES", StrCat(world.entity_count())},
          {"VIEWERS", StrCat(world.viewer_count())},
          {"", world.failure()}};
}

std::string Details(const v1::World& world) {
  std::string text;
  if (!world.players().empty())
    absl::StrAppend(&text, "Players: ", absl::StrJoin(world.players(), ", ", AppendPlayer), "\n");
  if (world.has_result()) absl::StrAppend(&text, "Result: ", ResultText(world.result()), "\n");
  if (world.desync_count() > 0) absl::StrAppend(&text, "Desyncs: ", world.desync_count(), "\n");
  if (world.stats().max_tick_seconds() > 0) absl::StrAppend(&text, CostText(world.stats()));
  if (world.has_stats()) absl::StrAppend(&text, "Retained: from tick ", world.oldest_tick(), "\n");
  return text;
}

Cells ToCells(const v1::Save& save) {
  return {{"SAVE", LastSegment(save.name())},
          {"TICK", StrCat(save.tick())},
          {"HASH", save.hash()},
          {"ENTITIES", StrCat(save.entity_count())},
          {"BYTES", StrCat(save.size_bytes())},
          {"CREATED", ToText(save.create_time())},
          {"", save.of_deleted_world() ? "of a deleted world" : ""}};
}

Cells ToCells(const v1::Entity& entity) {
  return {{"ID", StrCat(entity.id())},
          {"PROTOTYPE", OrDash(entity.prototype())},
          {"POSITION", PositionText(entity)},
          {"COMPONENTS", ComponentNames(entity.components())}};
}

Cells ToCells(const v1::Marker& marker) {
  return {{"ID", StrCat(marker.id())},
          {"PLAYER", StrCat(marker.player())},
          {"KIND", EnumWord(*v1::Marker::Kind_descriptor(), marker.kind())},
          {"TARGET", StrCat(marker.target())},
          {"POSITION", ToText(marker.position())},
          {"STACKED", ToText(marker.stacked_position())},
          {"ICON", marker.icon()},
          {"PHASE", EnumWord(*v1::Marker::Phase_descriptor(), marker.phase())},
          {"PROGRESS", StrCat(static_cast<int>(marker.progress() * 100), "%")}};
}

Cells ToCells(const v1::LogEntry& entry) {
  return {{"TIME", ToText(entry.create_time())},
          {"TICK", StrCat(entry.tick())},
          {"CATEGORY", entry.category()},
          {"MESSAGE", entry.message()}};
}

std::vector<std::string> Headings(const Cells& cells) {
  std::vector<std::string> headings;
  for (const auto& [heading, value] : cells) headings.push_back(heading);
  return headings;
}

std::vector<std::string> Values(Cells cells) {
  std::vector<std::string> values;
  for (auto& [heading, value] : cells) values.push_back(std::move(value));
  return values;
}

std::string OneRowTable(const Cells& cells) {
  Table table;
  table.AddRow(Headings(cells));
  table.AddRow(Values(cells));
  return table.ToString();
}

absl::Status DeleteAndPrint(const Invocation& call, const google::protobuf::Message& request,
                            std::string_view name) {
  RETURN_IF_ERROR(Client(call.connection).Call<google::protobuf::Empty>(request).status());
  return call.Print({{"id", LastSegment(name)}, {"deleted", true}},
                    StrCat("Deleted ", Printable(name), ".\n"));
}

}  // namespace tactus::cli
