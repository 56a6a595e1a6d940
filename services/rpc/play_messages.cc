// The half of play_messages.h that reads.
#include "services/rpc/play_messages.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/names.h"
#include "services/rpc/value_reader.h"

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

}  // namespace tactus::rpc
