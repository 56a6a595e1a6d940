// The half of play_messages.h that writes.
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "services/rpc/play_messages.h"
#include "services/rpc/wire_writer.h"
#include "sim/base/text.h"

namespace tactus::rpc {
namespace {

constexpr size_t kMaxOutcomeBytes = 1024;

void Write(const netplay::PlayLimits& limits, v1::PlayLimits& out) {
  out.set_window(limits.window);
  out.set_acknowledge_every(limits.acknowledge_every);
  out.set_stall_timeout_ms(limits.stall_timeout_ms);
  out.set_max_input_lead(limits.max_input_lead);
  out.set_max_messages_per_second(limits.max_messages_per_second);
  out.set_max_message_burst(limits.max_message_burst);
  out.set_full_state_interval_ms(limits.full_state_interval_ms);
  out.set_max_snapshot_bytes(limits.max_snapshot_bytes);
  if (limits.max_view_radius) out.set_max_view_radius(limits.max_view_radius->ToDouble());
  out.set_free_view(limits.free_view);
  out.set_silence_timeout_ms(limits.silence_timeout_ms);
  out.set_hold_seat_ms(limits.hold_seat_ms);
  out.set_strict(limits.strict);
}

void Write(netplay::Welcome& welcome, v1::PlayResponse& response) {
  v1::Welcome& out = *response.mutable_welcome();
  out.set_epoch(welcome.epoch);
  out.set_tick_rate(welcome.tick_rate);
  Write(welcome.limits, *out.mutable_limits());
  out.set_schema(std::move(welcome.schema));
  out.set_content(std::move(welcome.content));
  out.set_more(welcome.more);
  out.set_tick(welcome.tick);
  out.set_last_command(welcome.last_command);
  if (welcome.player) out.set_player(*welcome.player);
}

void Write(const netplay::Pong& pong, v1::PlayResponse& response) {
  v1::Pong& out = *response.mutable_pong();
  out.set_client_time(pong.client_time);
  out.set_epoch(pong.epoch);
  out.set_tick(pong.tick);
  out.set_tick_fraction(pong.tick_fraction);
  out.set_paused(pong.paused);
}

void Write(const netplay::CommandOutcome& outcome, v1::PlayResponse& response) {
  v1::CommandOutcome& out = *response.mutable_outcome();
  out.set_sequence(outcome.sequence);
  out.set_code(static_cast<int32_t>(outcome.status.code()));
  const std::string& message = outcome.status.message();
  out.set_message(message.substr(0, ValidTextLength(std::string_view(message).substr(0, kMaxOutcomeBytes))));
}

void Write(netplay::StatePart& part, v1::PlayResponse& response) {
  v1::StatePart& out = *response.mutable_state();
  out.set_epoch(part.epoch);
  out.set_image(std::move(part.image));
  out.set_more(part.more);
}

void Write(netplay::Frames& frames, v1::PlayResponse& response) {
  response.mutable_frames()->set_data(std::move(frames.data));
  response.mutable_frames()->set_more(frames.more);
}

void Write(netplay::DesyncEvidence& evidence, v1::PlayResponse& response) {
  v1::DesyncEvidence& out = *response.mutable_desync_evidence();
  out.set_dump(std::move(evidence.dump));
  out.set_exact(evidence.exact);
  out.set_more(evidence.more);
}

void Write(netplay::RelayState& state, v1::PlayResponse& response) {
  v1::RelayState& out = *response.mutable_relay_state();
  out.set_epoch(state.epoch);
  out.set_tick(state.tick);
  out.set_data(std::move(state.data));
  out.set_more(state.more);
}

void Write(netplay::RelayTicks& ticks, v1::PlayResponse& response) {
  for (netplay::RelayTick& tick : ticks.ticks) {
    v1::RelayTick& out = *response.mutable_relay_ticks()->add_ticks();
    out.set_tick(tick.tick);
    for (netplay::RelayInput& input : tick.inputs) {
      v1::RelayInput& described = *out.add_inputs();
      described.set_player(input.player);
      described.set_data(std::move(input.data));
      described.set_substituted(input.substituted);
    }
  }
}

void Write(netplay::RelayStateRequest /*request*/, v1::PlayResponse& response) {
  response.mutable_relay_state_request();
}

void Write(const netplay::RelayDesync& desync, v1::PlayResponse& response) {
  v1::RelayDesync& out = *response.mutable_relay_desync();
  out.set_tick(desync.tick);
  out.set_own(desync.own);
  if (desync.majority) out.set_majority(*desync.majority);
}

template <class Message>
OutgoingBytes Serialize(Message& message) {
  v1::PlayResponse response;
  Write(message, response);
  return {response.SerializeAsString()};
}

// `plain` comes last, so that the shared bytes can follow without being copied.
OutgoingBytes WithPlain(const v1::PlaySnapshot& envelope, netplay::SnapshotPart& part) {
  const size_t shared_size = part.plain == nullptr ? 0 : part.plain->size();
  WireWriter out;
  out.Raw(envelope.SerializeAsString());
  out.Header(v1::PlaySnapshot::kPlainFieldNumber, part.plain_head.size() + shared_size);
  out.Raw(part.plain_head);
  const std::string snapshot = out.Take();
  out.Header(v1::PlayResponse::kSnapshotFieldNumber, snapshot.size() + shared_size);
  out.Raw(snapshot);
  return {out.Take(), std::move(part.plain)};
}

OutgoingBytes Serialize(netplay::SnapshotPart& part) {
  v1::PlayResponse response;
  v1::PlaySnapshot& out = *response.mutable_snapshot();
  out.set_sequence(part.sequence);
  out.set_epoch(part.epoch);
  out.set_input_tick(part.input_tick);
  out.set_more(part.more);
  if (!part.plain_head.empty()) return WithPlain(out, part);
  out.set_packed(std::move(part.packed));
  for (netplay::Event& event : part.events) {
    v1::PackedEvent& packed = *out.add_events();
    packed.set_type(std::move(event.type));
    packed.set_tick(event.tick);
    packed.mutable_lanes()->Add(event.lanes.begin(), event.lanes.end());
    if (event.player) packed.set_player(*event.player);
  }
  out.set_missed_events(part.missed_events);
  return {response.SerializeAsString()};
}

}  // namespace

OutgoingBytes WritePlayResponse(netplay::ServerMessage message) {
  return std::visit([](auto& body) { return Serialize(body); }, message);
}

}  // namespace tactus::rpc
