#include "services/rpc/play_messages.h"

#include <chrono>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/names.h"
#include "services/rpc/value_reader.h"
#include "services/rpc/wire_writer.h"
#include "sim/base/text.h"

namespace tactus::rpc {
namespace {

constexpr double kMinRate = 0.001;

absl::StatusOr<View> ReadView(const v1::View& given) {
  View view;
  ASSIGN_OR_RETURN(view.center, ReadVector("view: center", given.center()));
  if (given.follow() < 0) return absl::InvalidArgumentError("view: follow must not be negative");
  if (given.has_follow()) view.follow = Entity::FromId(static_cast<uint64_t>(given.follow()));
  if (given.has_radius()) {
    ASSIGN_OR_RETURN(view.radius, ReadFixed("view: radius", given.radius()));
  }
  return view;
}

// What a Hello and a StreamSnapshotsRequest have in common. The encoding is PLAIN.
template <class Request>
absl::StatusOr<netplay::Hello> ReadViewer(std::string_view world, const Request& request) {
  netplay::Hello hello{.encoding = netplay::Encoding::kPlain,
                       .max_snapshot_bytes = request.max_snapshot_bytes()};
  ASSIGN_OR_RETURN(hello.world, ParseWorldName(world));
  ASSIGN_OR_RETURN(hello.view, ReadView(request.view()));
  if (request.has_player()) hello.player = request.player();
  return hello;
}

absl::StatusOr<netplay::Hello> ReadHello(const v1::Hello& given) {
  ASSIGN_OR_RETURN(netplay::Hello hello, ReadViewer(given.world(), given));
  if (!v1::Hello::Encoding_IsValid(given.encoding()))
    return absl::InvalidArgumentError(absl::StrCat("encoding ", given.encoding(), " is not known"));
  if (given.encoding() == v1::Hello::ENCODING_PACKED) hello.encoding = netplay::Encoding::kPacked;
  if (given.has_team()) hello.team = given.team();
  hello.types_hash = given.types_hash();
  hello.wants_content = given.wants_content();
  if (!v1::ClientMode_IsValid(given.mode()))
    return absl::InvalidArgumentError(absl::StrCat("mode ", given.mode(), " is not known"));
  if (given.mode() != v1::CLIENT_MODE_UNSPECIFIED)
    hello.mode = static_cast<ClientMode>(given.mode() - v1::CLIENT_MODE_GHOST);
  if (given.has_game())
    hello.game = {given.game().name(), given.game().version(), given.game().rules_version()};
  hello.content_hash = given.content_hash();
  hello.resume_token = given.resume_token();
  hello.resuming = given.resuming();
  if (given.has_resume_from()) hello.resume_from = {given.resume_from().epoch(), given.resume_from().frame()};
  hello.last_sent_command = given.last_sent_command();
  return hello;
}

absl::StatusOr<netplay::Input> ReadInput(const v1::Input& given, Connection& connection) {
  netplay::Input input{given.tick(),
                       given.epoch(),
                       {given.lanes().begin(), given.lanes().end()},
                       Fixed::FromRaw(given.view_lag()),
                       given.opaque(),
                       given.unchanged()};
  if (!input.lanes.empty() || input.unchanged) {
    if (given.has_fields()) return absl::InvalidArgumentError("input: give lanes or fields, not both");
    return input;
  }
  // With no world or no input type, the session says what is wrong.
  const std::shared_ptr<const Content> content = connection.content();
  if (content == nullptr || (content->settings<PlaySettings>().is_relay() && !given.has_fields()))
    return input;
  if (const RecordType* type = content->game().input_type()) {
    ASSIGN_OR_RETURN(input.lanes, ReadRecord("input", *content, *type, given.fields()));
  }
  return input;
}

absl::StatusOr<netplay::PlayerCommand> ReadCommand(const v1::PlayerCommand& given, Connection& connection) {
  netplay::PlayerCommand command{
      given.sequence(), given.tick(), given.type(), {given.lanes().begin(), given.lanes().end()}};
  if (!command.lanes.empty()) {
    if (given.has_fields()) return absl::InvalidArgumentError("command: give lanes or fields, not both");
    return command;
  }
  // With no world or no such type, the session says what is wrong.
  const std::shared_ptr<const Content> content = connection.content();
  const RecordType* type = content == nullptr ? nullptr : content->game().FindType(command.type);
  if (type != nullptr && type->options.role == RecordRole::kCommand) {
    ASSIGN_OR_RETURN(command.lanes, ReadRecord("command", *content, *type, given.fields()));
  }
  return command;
}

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

absl::StatusOr<netplay::Watch> ReadWatch(const v1::StreamSnapshotsRequest& request) {
  netplay::Watch watch;
  ASSIGN_OR_RETURN(watch.hello, ReadViewer(request.name(), request));
  const double rate = request.max_rate();
  if (rate != 0 && !(rate >= kMinRate))
    return absl::InvalidArgumentError("max_rate must be 0, or at least 0.001");
  if (request.max_snapshots() < 0) return absl::InvalidArgumentError("max_snapshots must not be negative");
  if (rate != 0)
    watch.period = std::chrono::duration_cast<netplay::HostTime>(std::chrono::duration<double>(1 / rate));
  watch.max_snapshots = static_cast<uint64_t>(request.max_snapshots());
  return watch;
}

absl::StatusOr<netplay::ClientMessage> ReadPlayRequest(const v1::PlayRequest& request,
                                                       Connection& connection) {
  netplay::ClientMessage message{.acknowledge = request.acknowledge()};
  if (request.has_hello()) {
    ASSIGN_OR_RETURN(message.body, ReadHello(request.hello()));
  } else if (request.has_input()) {
    ASSIGN_OR_RETURN(message.body, ReadInput(request.input(), connection));
  } else if (request.has_view()) {
    ASSIGN_OR_RETURN(message.body, ReadView(request.view()));
  } else if (request.has_ping()) {
    message.body = netplay::Ping{request.ping().client_time()};
  } else if (request.has_full_state()) {
    message.body = netplay::FullStateRequest();
  } else if (request.has_command()) {
    ASSIGN_OR_RETURN(message.body, ReadCommand(request.command(), connection));
  } else if (request.has_desync_notice()) {
    const v1::DesyncNotice& notice = request.desync_notice();
    message.body = netplay::DesyncNotice{{notice.first().epoch(), notice.first().frame()},
                                         {notice.fingerprints().begin(), notice.fingerprints().end()}};
  } else if (request.has_desync_report()) {
    message.body = netplay::DesyncReport{request.desync_report().text()};
  } else if (request.has_checksum()) {
    const v1::Checksum& checksum = request.checksum();
    message.body = netplay::Checksum{checksum.epoch(), checksum.tick(), checksum.value()};
  } else if (request.has_relay_state()) {
    const v1::RelayState& state = request.relay_state();
    message.body = netplay::RelayState{state.epoch(), state.tick(), state.data(), state.more()};
  }
  return message;
}

OutgoingBytes WritePlayResponse(netplay::ServerMessage message) {
  return std::visit([](auto& body) { return Serialize(body); }, message);
}

}  // namespace tactus::rpc
