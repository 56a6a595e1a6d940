#include "clients/cpp/play_messages.h"

#include <utility>
#include <variant>

namespace tactus::internal {
namespace {

double AsDouble(Fixed value) { return static_cast<double>(value.raw()) / Fixed::kRawOne; }

void WriteView(const View& view, v1::View& out) {
  out.mutable_center()->set_x(AsDouble(view.center.x));
  out.mutable_center()->set_y(AsDouble(view.center.y));
  out.mutable_center()->set_z(AsDouble(view.center.z));
  if (view.follow) out.set_follow(static_cast<int64_t>(view.follow->id()));
  if (view.radius) out.set_radius(AsDouble(*view.radius));
}

struct BodyWriter {
  void operator()(std::monostate) const {}
  void operator()(const netplay::Hello& hello) const {
    v1::Hello& out = *request.mutable_hello();
    out.set_world("worlds/" + hello.world);
    if (hello.player) out.set_player(*hello.player);
    if (hello.team) out.set_team(*hello.team);
    out.set_encoding(hello.encoding == netplay::Encoding::kPacked ? v1::Hello::ENCODING_PACKED
                                                                  : v1::Hello::ENCODING_PLAIN);
    out.set_types_hash(hello.types_hash);
    out.set_wants_content(hello.wants_content);
    WriteView(hello.view, *out.mutable_view());
    out.set_max_snapshot_bytes(hello.max_snapshot_bytes);
  }
  void operator()(const netplay::Input& input) const {
    v1::Input& out = *request.mutable_input();
    out.set_tick(input.tick);
    out.set_epoch(input.epoch);
    out.mutable_lanes()->Assign(input.lanes.begin(), input.lanes.end());
  }
  void operator()(const View& view) const { WriteView(view, *request.mutable_view()); }
  void operator()(netplay::Ping ping) const { request.mutable_ping()->set_client_time(ping.client_time); }
  void operator()(netplay::FullStateRequest) const { request.mutable_full_state(); }

  v1::PlayRequest& request;
};

// Of the limits, only those that a client must keep to. The server applies the others itself.
netplay::Welcome ReadWelcome(v1::Welcome& in) {
  return {.epoch = in.epoch(),
          .tick_rate = in.tick_rate(),
          .limits = {.acknowledge_every = in.limits().acknowledge_every(),
                     .max_messages_per_second = in.limits().max_messages_per_second()},
          .schema = std::move(*in.mutable_schema()),
          .content = std::move(*in.mutable_content()),
          .more = in.more()};
}

netplay::SnapshotPart ReadSnapshot(v1::PlaySnapshot& in) {
  netplay::SnapshotPart part{.sequence = in.sequence(),
                             .epoch = in.epoch(),
                             .input_tick = in.input_tick(),
                             .more = in.more(),
                             .packed = std::move(*in.mutable_packed()),
                             .missed_events = in.missed_events()};
  for (const v1::PackedEvent& event : in.events()) {
    part.events.push_back({event.type(),
                           event.tick(),
                           {event.lanes().begin(), event.lanes().end()},
                           event.has_player() ? std::optional(event.player()) : std::nullopt});
  }
  return part;
}

}  // namespace

v1::PlayRequest ToRequest(const netplay::ClientMessage& message) {
  v1::PlayRequest request;
  request.set_acknowledge(message.acknowledge);
  std::visit(BodyWriter{request}, message.body);
  return request;
}

std::optional<netplay::ServerMessage> FromResponse(v1::PlayResponse& response) {
  if (response.has_welcome()) return ReadWelcome(*response.mutable_welcome());
  if (response.has_snapshot()) return ReadSnapshot(*response.mutable_snapshot());
  if (!response.has_pong()) return std::nullopt;
  const v1::Pong& pong = response.pong();
  return netplay::Pong{pong.client_time(), pong.epoch(), pong.tick(), pong.tick_fraction(), pong.paused()};
}

}  // namespace tactus::internal
