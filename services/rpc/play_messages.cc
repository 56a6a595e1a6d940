#include "services/rpc/play_messages.h"

#include <chrono>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/names.h"
#include "services/rpc/value_reader.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::rpc {
namespace {

constexpr double kMinRate = 0.001;
// Enough for what surrounds a snapshot's packed bytes, and for a transport's own head.
constexpr size_t kEnvelopeBytes = 64;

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

// Says what is wrong with a request that the codec has refused. That happens at most once to a stream.
absl::Status WhyRefused(std::string_view bytes) {
  v1::PlayRequest request;
  if (!request.ParseFromString(bytes)) request.Clear();
  if (request.has_hello()) {
    const v1::Hello& hello = request.hello();
    RETURN_IF_ERROR(ParseWorldName(hello.world()).status());
    RETURN_IF_ERROR(ReadView(hello.view()).status());
    if (!v1::Hello::Encoding_IsValid(hello.encoding()))
      return absl::InvalidArgumentError(absl::StrCat("encoding ", hello.encoding(), " is not known"));
    if (!v1::ClientMode_IsValid(hello.mode()))
      return absl::InvalidArgumentError(absl::StrCat("mode ", hello.mode(), " is not known"));
  }
  RETURN_IF_ERROR(ReadView(request.view()).status());
  return absl::InvalidArgumentError("the message is not a PlayRequest");
}

// Makes lanes of an input's or a command's `fields`. With none, every field takes its default.
template <class Message>
absl::Status ReadFields(std::string_view what, const Content& content, const RecordType& type,
                        Message& message) {
  google::protobuf::Struct fields;
  if (message.fields && !fields.ParseFromString(*message.fields))
    return absl::InvalidArgumentError(absl::StrCat(what, ": fields is not a Struct"));
  message.fields.reset();
  ASSIGN_OR_RETURN(message.lanes, ReadRecord(what, content, type, fields));
  return absl::OkStatus();
}

absl::Status CompleteInput(netplay::Input& input, Connection& connection) {
  if (!input.lanes.empty() || input.unchanged)
    return input.fields ? absl::InvalidArgumentError("input: give lanes or fields, not both")
                        : absl::OkStatus();
  // With no world or no input type, the session says what is wrong.
  const std::shared_ptr<const Content> content = connection.content();
  if (content == nullptr || (content->settings<PlaySettings>().is_relay() && !input.fields))
    return absl::OkStatus();
  const RecordType* type = content->game().input_type();
  return type == nullptr ? absl::OkStatus() : ReadFields("input", *content, *type, input);
}

absl::Status CompleteCommand(netplay::PlayerCommand& command, Connection& connection) {
  if (!command.lanes.empty())
    return command.fields ? absl::InvalidArgumentError("command: give lanes or fields, not both")
                          : absl::OkStatus();
  // With no world or no such type, the session says what is wrong.
  const std::shared_ptr<const Content> content = connection.content();
  const RecordType* type = content == nullptr ? nullptr : content->game().FindType(command.type);
  if (type == nullptr || type->options.role != RecordRole::kCommand) return absl::OkStatus();
  return ReadFields("command", *content, *type, command);
}

}  // namespace

absl::StatusOr<netplay::Watch> ReadWatch(const v1::StreamSnapshotsRequest& request) {
  netplay::Watch watch;
  watch.hello = {.encoding = netplay::Encoding::kPlain, .max_snapshot_bytes = request.max_snapshot_bytes()};
  ASSIGN_OR_RETURN(watch.hello.world, ParseWorldName(request.name()));
  ASSIGN_OR_RETURN(watch.hello.view, ReadView(request.view()));
  if (request.has_player()) watch.hello.player = request.player();
  const double rate = request.max_rate();
  if (rate != 0 && !(rate >= kMinRate))
    return absl::InvalidArgumentError("max_rate must be 0, or at least 0.001");
  if (request.max_snapshots() < 0) return absl::InvalidArgumentError("max_snapshots must not be negative");
  if (rate != 0)
    watch.period = std::chrono::duration_cast<netplay::HostTime>(std::chrono::duration<double>(1 / rate));
  watch.max_snapshots = static_cast<uint64_t>(request.max_snapshots());
  return watch;
}

absl::StatusOr<netplay::ClientMessage> ReadPlayRequest(std::string_view bytes, Connection& connection) {
  Result<netplay::ClientMessage> message = netplay::DecodeRequest(bytes);
  if (!message.ok()) return WhyRefused(bytes);
  if (const auto* hello = std::get_if<netplay::Hello>(&message->body)) {
    RETURN_IF_ERROR(ParseWorldName(absl::StrCat("worlds/", hello->world)).status());
  } else if (auto* input = std::get_if<netplay::Input>(&message->body)) {
    RETURN_IF_ERROR(CompleteInput(*input, connection));
  } else if (auto* command = std::get_if<netplay::PlayerCommand>(&message->body)) {
    RETURN_IF_ERROR(CompleteCommand(*command, connection));
  }
  return *std::move(message);
}

OutgoingBytes WritePlayResponse(netplay::ServerMessage message) {
  OutgoingBytes bytes;
  auto* const part = std::get_if<netplay::SnapshotPart>(&message);
  bytes.own.reserve(kEnvelopeBytes + (part == nullptr ? 0 : part->packed.size()));
  netplay::EncodeResponse(message, bytes.own);
  if (part != nullptr) bytes.shared = std::move(part->plain);
  return bytes;
}

}  // namespace tactus::rpc
