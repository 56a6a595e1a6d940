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

void WriteVersion(netplay::Version version, v1::StateName& out) {
  out.set_epoch(version.epoch);
  out.set_frame(version.frame);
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
    out.set_mode(static_cast<v1::ClientMode>(static_cast<int>(hello.mode) + v1::CLIENT_MODE_GHOST));
    if (hello.game) {
      out.mutable_game()->set_name(hello.game->name);
      out.mutable_game()->set_version(hello.game->version);
      out.mutable_game()->set_rules_version(hello.game->rules_version);
    }
    out.set_content_hash(hello.content_hash);
    out.set_resume_token(hello.resume_token);
    out.set_resuming(hello.resuming);
    if (hello.resume_from) WriteVersion(*hello.resume_from, *out.mutable_resume_from());
    out.set_last_sent_command(hello.last_sent_command);
  }
  void operator()(const netplay::Input& input) const {
    v1::Input& out = *request.mutable_input();
    out.set_tick(input.tick);
    out.set_epoch(input.epoch);
    out.mutable_lanes()->Assign(input.lanes.begin(), input.lanes.end());
    out.set_view_lag(input.view_lag.raw());
    out.set_opaque(input.opaque);
    out.set_unchanged(input.unchanged);
  }
  void operator()(const netplay::PlayerCommand& command) const {
    v1::PlayerCommand& out = *request.mutable_command();
    out.set_sequence(command.sequence);
    out.set_tick(command.tick);
    out.set_type(command.type);
    out.mutable_lanes()->Assign(command.lanes.begin(), command.lanes.end());
  }
  void operator()(const netplay::DesyncNotice& notice) const {
    v1::DesyncNotice& out = *request.mutable_desync_notice();
    WriteVersion(notice.first, *out.mutable_first());
    out.mutable_fingerprints()->Assign(notice.fingerprints.begin(), notice.fingerprints.end());
  }
  void operator()(const netplay::DesyncReport& report) const {
    request.mutable_desync_report()->set_text(report.text);
  }
  void operator()(const netplay::Checksum& checksum) const {
    v1::Checksum& out = *request.mutable_checksum();
    out.set_epoch(checksum.epoch);
    out.set_tick(checksum.tick);
    out.set_value(checksum.value);
  }
  void operator()(const netplay::RelayState& state) const {
    v1::RelayState& out = *request.mutable_relay_state();
    out.set_epoch(state.epoch);
    out.set_tick(state.tick);
    out.set_data(state.data);
    out.set_more(state.more);
  }
  void operator()(const View& view) const { WriteView(view, *request.mutable_view()); }
  void operator()(netplay::Ping ping) const { request.mutable_ping()->set_client_time(ping.client_time); }
  void operator()(netplay::FullStateRequest) const { request.mutable_full_state(); }

  v1::PlayRequest& request;
};

// Of the limits, only those that a client acts on. The server applies the others itself.
netplay::Welcome ReadWelcome(v1::Welcome& in) {
  return {.epoch = in.epoch(),
          .tick_rate = in.tick_rate(),
          .limits = {.acknowledge_every = in.limits().acknowledge_every(),
                     .max_messages_per_second = in.limits().max_messages_per_second(),
                     .hold_seat_ms = in.limits().hold_seat_ms(),
                     .strict = in.limits().strict()},
          .schema = std::move(*in.mutable_schema()),
          .content = std::move(*in.mutable_content()),
          .more = in.more(),
          .tick = in.tick(),
          .last_command = in.last_command(),
          .player = in.has_player() ? std::optional(in.player()) : std::nullopt};
}

netplay::RelayTicks ReadRelayTicks(v1::RelayTicks& in) {
  netplay::RelayTicks message;
  for (v1::RelayTick& given : *in.mutable_ticks()) {
    netplay::RelayTick& tick = message.ticks.emplace_back(netplay::RelayTick{given.tick()});
    for (v1::RelayInput& input : *given.mutable_inputs())
      tick.inputs.push_back({input.player(), std::move(*input.mutable_data()), input.substituted()});
  }
  return message;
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
  if (response.has_frames())
    return netplay::Frames{std::move(*response.mutable_frames()->mutable_data()), response.frames().more()};
  if (response.has_state()) {
    v1::StatePart& part = *response.mutable_state();
    return netplay::StatePart{part.epoch(), std::move(*part.mutable_image()), part.more()};
  }
  if (response.has_outcome()) {
    const v1::CommandOutcome& outcome = response.outcome();
    return netplay::CommandOutcome{outcome.sequence(),
                                   {static_cast<ErrorCode>(outcome.code()), outcome.message()}};
  }
  if (response.has_desync_evidence()) {
    v1::DesyncEvidence& part = *response.mutable_desync_evidence();
    return netplay::DesyncEvidence{std::move(*part.mutable_dump()), part.exact(), part.more()};
  }
  if (response.has_relay_ticks()) return ReadRelayTicks(*response.mutable_relay_ticks());
  if (response.has_relay_state()) {
    v1::RelayState& part = *response.mutable_relay_state();
    return netplay::RelayState{part.epoch(), part.tick(), std::move(*part.mutable_data()), part.more()};
  }
  if (response.has_relay_state_request()) return netplay::RelayStateRequest();
  if (response.has_relay_desync()) {
    const v1::RelayDesync& desync = response.relay_desync();
    return netplay::RelayDesync{desync.tick(), desync.own(),
                                desync.has_majority() ? std::optional(desync.majority()) : std::nullopt};
  }
  if (!response.has_pong()) return std::nullopt;
  const v1::Pong& pong = response.pong();
  return netplay::Pong{pong.client_time(), pong.epoch(), pong.tick(), pong.tick_fraction(), pong.paused()};
}

}  // namespace tactus::internal
