#include "sim/netplay/wire/play_codec.h"

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "sim/base/text.h"
#include "sim/netplay/wire/protobuf.h"

// The tables are in the namespace of Reader and Writer, which is how those find them.
namespace tactus::netplay::wire {
namespace {

// A Fixed as a double, which is exact up to 2^37. Reading rounds to the nearest step.
struct Double {
  static constexpr WireType kType = WireType::kFixed64;
  static uint64_t Put(Fixed value) { return std::bit_cast<uint64_t>(value.ToDouble()); }
  static bool Get(uint64_t bits, Fixed& value) {
    const double raw = std::bit_cast<double>(bits) * Fixed::kRawOne;
    if (!(std::abs(raw) <= 0x1p63)) return false;
    // Fixed::Max() is written as the double just above it.
    value = raw == 0x1p63 ? Fixed::Max() : Fixed::FromRaw(std::llround(raw));
    return true;
  }
};

// A Fixed as an int64 of 65,536ths.
struct RawFixed : Varint {
  static uint64_t Put(Fixed value) { return static_cast<uint64_t>(value.raw()); }
  static bool Get(uint64_t number, Fixed& value) {
    value = Fixed::FromRaw(static_cast<int64_t>(number));
    return true;
  }
};

struct EntityId : Varint {
  static uint64_t Put(Entity value) { return value.id(); }
  static bool Get(uint64_t number, Entity& value) {
    value = Entity::FromId(number);
    return static_cast<int64_t>(number) >= 0;
  }
};

// An enum that the API numbers from 1. Its 0, for unspecified, is read as the first value.
template <auto kLast>
struct Enum : Varint {
  using T = decltype(kLast);
  static uint64_t Put(T value) { return static_cast<uint64_t>(value) + 1; }
  static bool Get(uint64_t number, T& value) {
    value = static_cast<T>(number == 0 ? 0 : number - 1);
    return number <= Put(kLast);
  }
};

// A world's bare name as `worlds/NAME`.
struct WorldName : Utf8 {
  static constexpr std::string_view kPrefix = "worlds/";
  static std::string Put(const std::string& name) { return name.empty() ? name : Concat(kPrefix, name); }
  static bool Get(std::string_view bytes, std::string& name) {
    if (bytes.empty()) return Utf8::Get(bytes, name);
    return bytes.starts_with(kPrefix) && Utf8::Get(bytes.substr(kPrefix.size()), name);
  }
};

// A code that this build does not know is read as kUnknown, and so never as success.
struct StatusCode : Varint {
  static uint64_t Put(const Status& status) { return static_cast<uint64_t>(status.code()); }
  static bool Get(uint64_t number, Status& status) {
    const bool known = static_cast<uint32_t>(number) <= static_cast<uint32_t>(ErrorCode::kUnauthenticated);
    status = Status(known ? static_cast<ErrorCode>(number) : ErrorCode::kUnknown, status.message());
    return true;
  }
};

// A game's rules wrote it, so it is cut to what is valid and of a modest length.
struct StatusMessage : Utf8 {
  static constexpr size_t kMaxBytes = 1024;
  static std::string_view Cut(std::string_view text) {
    return text.substr(0, ValidTextLength(text.substr(0, kMaxBytes)));
  }
  static std::string_view Put(const Status& status) { return Cut(status.message()); }
  static bool Get(std::string_view bytes, Status& status) {
    status = Status(status.code(), std::string(Cut(bytes)));
    return IsValid(bytes);
  }
};

}  // namespace

template <>
Hello Blank() {
  return {.encoding = Encoding::kPlain};
}

template <>
Welcome Blank() {
  return {.limits = {.free_view = false}};
}

// Both ways.

void Fields(auto& field, Is<RelayState> auto& m) {
  field(1, m.epoch);
  field(2, m.tick);
  field(3, m.data);
  field(4, m.more);
}

void Fields(auto& field, Is<Repeat> auto& m) {
  field(1, m.after);
  field(2, m.messages);
}

// From a client.

void Fields(auto& field, Is<Vec3> auto& m) {
  field(1, m.x, Double());
  field(2, m.y, Double());
  field(3, m.z, Double());
}

void Fields(auto& field, Is<View> auto& m) {
  field(1, m.center);
  field(2, m.follow, EntityId());
  field(3, m.radius, Double());
}

void Fields(auto& field, Is<GameIdentity> auto& m) {
  field(1, m.name, Utf8());
  field(2, m.version);
  field(3, m.rules_version);
}

void Fields(auto& field, Is<Version> auto& m) {
  field(1, m.epoch);
  field(2, m.frame);
}

void Fields(auto& field, Is<Hello> auto& m) {
  field(1, m.world, WorldName());
  field(2, m.player);
  field(3, m.team);
  field(4, m.encoding, Enum<Encoding::kPacked>());
  field(5, m.types_hash, Fixed64());
  field(6, m.wants_content);
  field(7, m.view);
  field(8, m.max_snapshot_bytes);
  field(9, m.mode, Enum<ClientMode::kRelay>());
  field(10, m.game);
  field(11, m.content_hash, Fixed64());
  field(12, m.resume_token);
  field(13, m.resuming);
  field(14, m.resume_from);
  field(15, m.last_sent_command);
  field(16, m.wants_datagrams);
}

void Fields(auto& field, Is<Input> auto& m) {
  field(1, m.tick);
  field(2, m.epoch);
  field(3, m.lanes, Sint64());
  field(4, m.fields, EncodedMessage());
  field(5, m.view_lag, RawFixed());
  field(6, m.opaque);
  field(7, m.unchanged);
}

void Fields(auto& field, Is<Ping> auto& m) { field(1, m.client_time); }

void Fields(auto& /*field*/, Is<FullStateRequest> auto& /*m*/) {}

void Fields(auto& field, Is<PlayerCommand> auto& m) {
  field(1, m.sequence);
  field(2, m.tick);
  field(3, m.type, Utf8());
  field(4, m.lanes, Sint64());
  field(5, m.fields, EncodedMessage());
}

void Fields(auto& field, Is<DesyncNotice> auto& m) {
  field(1, m.first);
  field(2, m.fingerprints, Fixed64());
}

void Fields(auto& field, Is<DesyncReport> auto& m) { field(1, m.text, Utf8()); }

void Fields(auto& field, Is<Checksum> auto& m) {
  field(1, m.epoch);
  field(2, m.tick);
  field(3, m.value, Fixed64());
}

void Fields(auto& field, Is<ClientMessage> auto& m) {
  field(1, m.acknowledge);
  field.template OneOf<Hello>(2, m.body);
  field.template OneOf<Input>(3, m.body);
  field.template OneOf<View>(4, m.body);
  field.template OneOf<Ping>(5, m.body);
  field.template OneOf<FullStateRequest>(6, m.body);
  field.template OneOf<PlayerCommand>(7, m.body);
  field.template OneOf<DesyncNotice>(8, m.body);
  field.template OneOf<DesyncReport>(9, m.body);
  field.template OneOf<Checksum>(10, m.body);
  field.template OneOf<RelayState>(11, m.body);
  field.template OneOf<Repeat>(12, m.body);
}

// From the server.

void Fields(auto& field, Is<PlayLimits> auto& m) {
  field(1, m.window);
  field(2, m.acknowledge_every);
  field(3, m.stall_timeout_ms);
  field(4, m.max_input_lead);
  field(5, m.max_messages_per_second);
  field(6, m.max_message_burst);
  field(7, m.full_state_interval_ms);
  field(8, m.max_snapshot_bytes);
  field(9, m.max_view_radius, Double());
  field(10, m.free_view);
  field(11, m.silence_timeout_ms);
  field(12, m.hold_seat_ms);
  field(13, m.strict);
}

void Fields(auto& field, Is<DatagramOffer> auto& m) {
  field(1, m.target.host, Utf8());
  field(2, m.target.port);
  field(3, m.ticket, Fixed64());
  field(4, m.client_key);
  field(5, m.server_key);
}

void Fields(auto& field, Is<Welcome> auto& m) {
  field(1, m.epoch);
  field(2, m.tick_rate);
  field(3, m.limits);
  field(4, m.schema);
  field(5, m.content);
  field(6, m.more);
  field(7, m.tick);
  field(8, m.last_command);
  field(9, m.player);
  field(10, m.datagrams);
}

void Fields(auto& field, Is<Event> auto& m) {
  field(1, m.type, Utf8());
  field(2, m.tick);
  field(3, m.lanes, Sint64());
  field(4, m.player);
}

void Fields(auto& field, Is<SnapshotPart> auto& m) {
  field(1, m.sequence);
  field(2, m.epoch);
  field(3, m.input_tick);
  field(4, m.more);
  field(5, m.packed);
  field(7, m.events);
  field(8, m.missed_events);
  field.Encoded(6, m.plain_head, m.plain);
}

void Fields(auto& field, Is<Pong> auto& m) {
  field(1, m.client_time);
  field(2, m.epoch);
  field(3, m.tick);
  field(4, m.tick_fraction);
  field(5, m.paused);
}

void Fields(auto& field, Is<CommandOutcome> auto& m) {
  field(1, m.sequence);
  field(2, m.status, StatusCode());
  field(3, m.status, StatusMessage());
}

void Fields(auto& field, Is<StatePart> auto& m) {
  field(1, m.epoch);
  field(2, m.image);
  field(3, m.more);
}

void Fields(auto& field, Is<Frames> auto& m) {
  field(1, m.data);
  field(2, m.more);
}

void Fields(auto& field, Is<DesyncEvidence> auto& m) {
  field(1, m.dump);
  field(2, m.exact);
  field(3, m.more);
}

void Fields(auto& field, Is<RelayInput> auto& m) {
  field(1, m.player);
  field(2, m.data);
  field(3, m.substituted);
}

void Fields(auto& field, Is<RelayTick> auto& m) {
  field(1, m.tick);
  field(2, m.inputs);
}

void Fields(auto& field, Is<RelayTicks> auto& m) { field(1, m.ticks); }

void Fields(auto& /*field*/, Is<RelayStateRequest> auto& /*m*/) {}

void Fields(auto& field, Is<RelayDesync> auto& m) {
  field(1, m.tick);
  field(2, m.own, Fixed64());
  field(3, m.majority, Fixed64());
}

// A PlayResponse. The one that is read can be of no known kind.
template <class Response>
  requires Is<Response, ServerMessage> || Is<Response, std::optional<ServerMessage>>
void Fields(auto& field, Response& m) {
  field.template OneOf<Welcome>(1, m);
  field.template OneOf<SnapshotPart>(2, m);
  field.template OneOf<Pong>(3, m);
  field.template OneOf<CommandOutcome>(4, m);
  field.template OneOf<StatePart>(5, m);
  field.template OneOf<Frames>(6, m);
  field.template OneOf<DesyncEvidence>(7, m);
  field.template OneOf<RelayState>(8, m);
  field.template OneOf<RelayTicks>(9, m);
  field.template OneOf<RelayStateRequest>(10, m);
  field.template OneOf<RelayDesync>(11, m);
  field.template OneOf<Repeat>(12, m);
}

namespace {

template <class Message>
void Encode(const Message& message, std::string& out) {
  Writer writer(&out);
  Fields(writer, message);
}

template <class Message>
Result<Message> Decode(std::string_view bytes, std::string_view name) {
  Message message;
  if (!Reader::Merge(bytes, message))
    return DataLoss(Concat("a message of ", bytes.size(), " bytes is not a valid ", name));
  return message;
}

}  // namespace
}  // namespace tactus::netplay::wire

namespace tactus::netplay {

void EncodeRequest(const ClientMessage& message, std::string& out) { wire::Encode(message, out); }

Result<std::optional<ServerMessage>> DecodeResponse(std::string_view bytes) {
  return wire::Decode<std::optional<ServerMessage>>(bytes, "PlayResponse");
}

void EncodeResponse(const ServerMessage& message, std::string& out) { wire::Encode(message, out); }

Result<ClientMessage> DecodeRequest(std::string_view bytes) {
  return wire::Decode<ClientMessage>(bytes, "PlayRequest");
}

std::string EncodeLimits(const PlayLimits& limits) {
  std::string bytes;
  wire::Encode(limits, bytes);
  return bytes;
}

}  // namespace tactus::netplay
