#include "services/rpc/redaction.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "services/base/status.h"
#include "sim/netplay/redirect.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {
namespace {

// It copies what every client's stream says anyway, so a new field is hidden until it is listed here.
v1::World PublicPartOf(const v1::World& world) {
  v1::World shown;
  shown.set_name(world.name());
  shown.set_state(world.state());
  shown.set_epoch(world.epoch());
  shown.set_frame(world.frame());
  shown.set_tick(world.tick());
  shown.set_tick_rate(world.tick_rate());
  shown.set_dimensions(world.dimensions());
  if (world.has_bounds()) *shown.mutable_bounds() = world.bounds();
  shown.set_game(world.game());
  shown.set_game_version(world.game_version());
  shown.set_rules_version(world.rules_version());
  for (const v1::Player& player : world.players()) {
    v1::Player& seated = *shown.add_players();
    seated.set_player(player.player());
    seated.set_mode(player.mode());
  }
  if (world.has_result()) *shown.mutable_result() = world.result();
  return shown;
}

template <class Items, class Fn>
void EraseIf(Items& items, Fn matches) {
  items.erase(std::remove_if(items.begin(), items.end(), matches), items.end());
}

void DropServerOnly(v1::Schema& schema) {
  absl::flat_hash_set<std::string> secret;
  for (const v1::RecordType& type : schema.types()) {
    if (type.side() == v1::RecordType::SIDE_SERVER_ONLY) secret.insert(type.name());
  }
  EraseIf(*schema.mutable_types(), [&](const auto& type) { return secret.contains(type.name()); });
  EraseIf(*schema.mutable_prototypes(),
          [&](const auto& prototype) { return secret.contains(prototype.kind()); });
  for (v1::Prototype& prototype : *schema.mutable_prototypes()) {
    for (const std::string& name : secret) prototype.mutable_components()->erase(name);
  }
}

}  // namespace

void Redact(google::protobuf::Message& response) {
  if (auto* world = google::protobuf::DynamicCastMessage<v1::World>(&response)) *world = PublicPartOf(*world);
  if (auto* schema = google::protobuf::DynamicCastMessage<v1::Schema>(&response)) DropServerOnly(*schema);
}

absl::Status Redacted(const absl::Status& status) {
  constexpr std::string_view kFailed = "' has failed";
  if (const size_t at = status.message().find(kFailed); at != std::string_view::npos)
    return {status.code(), status.message().substr(0, at + kFailed.size())};
  if (absl::IsUnavailable(status) && !netplay::RedirectOf(FromAbsl(status)))
    return absl::UnavailableError("the server cannot serve this world now; try again");
  if (absl::IsInternal(status) || absl::IsDataLoss(status) || absl::IsUnknown(status) ||
      absl::StrContains(status.message(), "the store failed"))
    return {status.code(), "the server has a fault"};
  return status;
}

}  // namespace tactus::rpc
