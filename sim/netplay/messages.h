// The messages of a Play stream, for any transport that delivers them all and in order.
// api/tactus/v1/play_service.proto has the same ones, and the reasons that a stream can end for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/server/ghost_viewer.h"
#include "sim/math/fixed.h"
#include "sim/netplay/relay_tick.h"
#include "sim/systems/play_settings.h"

namespace tactus::netplay {

// A part of a message is closed once it passes this size. gRPC's clients take 4 MiB by default.
inline constexpr size_t kPartBytes = size_t{512} << 10;
inline constexpr size_t kMinTokenBytes = 16;
inline constexpr size_t kMaxTokenBytes = 64;
inline constexpr size_t kMaxCommandLanes = 2048;
// A frame takes at most this many of one player's commands. The rest wait for the next.
inline constexpr size_t kMaxCommandsPerFrame = 8;
// Sent, and not yet answered by an outcome.
inline constexpr size_t kMaxOpenCommands = 128;
inline constexpr size_t kMaxDesyncReportBytes = 1000;

enum class Encoding : uint8_t { kPlain, kPacked };

// Names a state.
struct Version {
  int64_t epoch = 0;
  uint64_t frame = 0;

  friend bool operator==(Version, Version) = default;
};

// The rules that a client was built with.
struct GameIdentity {
  std::string name;
  uint32_t version = 0;
  uint32_t rules_version = 0;

  friend bool operator==(const GameIdentity&, const GameIdentity&) = default;
};

// A client's first message, and only its first. It may send more without waiting for the Welcome.
struct Hello {
  // The world's bare name, which is `worlds/NAME` in the API.
  std::string world;
  // The seat to take until the stream ends. Empty for a spectator.
  std::optional<PlayerId> player;
  std::optional<TeamId> team;
  Encoding encoding = Encoding::kPacked;
  // ReplicatedTypesHash of the client's game, or 0 to skip the check.
  uint64_t types_hash = 0;
  bool wants_content = false;
  View view;
  // From 64 up, or 0 for no budget of the client's own.
  int32_t max_snapshot_bytes = 0;
  ClientMode mode = ClientMode::kGhost;
  // Lockstep and rollback clients must give it. It must be the world's.
  std::optional<GameIdentity> game;
  // ContentHash of the settings and prototypes that the client expects, or 0 to skip the check.
  uint64_t content_hash = 0;
  // A secret of the client's own making. With one, its seat is held if the stream breaks, and a Hello with
  // the same token takes the seat over. In return it must send something each PlayLimits::silence_timeout_ms.
  std::string resume_token;
  // It had the seat on an earlier stream, and is to be refused if that has been given up.
  bool resuming = false;
  // The last frame that it has, or for a relay client the last tick. It gets what follows in place of a full
  // state, if the world still has that.
  std::optional<Version> resume_from;
  // The highest PlayerCommand::sequence that it has sent on earlier streams.
  uint64_t last_sent_command = 0;
  // The host says this, and never the client. Without it, a client can be lockstep or rollback only if the
  // scene lists that mode.
  bool may_see_everything = true;
  // The host says this too: the client has proved that it is this very player, as an admin has not. It needs
  // no resume token to have the seat held for it, or to take the seat from any other stream.
  bool owns_seat = false;
  // It can use a datagram lane. A host that has none for it need not say so.
  bool wants_datagrams = false;
};

// PLAIN snapshots need every earlier one.
inline bool CanUseDatagrams(const Hello& hello) {
  return hello.wants_datagrams && (hello.mode != ClientMode::kGhost || hello.encoding == Encoding::kPacked);
}

// It stands until the player's next or a new stream, and replaces any that wait for the same or a later tick.
// A value out of range ends the stream, as does an input from a spectator or for a game that takes none.
struct Input {
  // Systems first see it in the step that reaches this tick. If that has passed, as 0 always has, they see
  // it in the next. One that is more than PlayLimits::max_input_lead ahead is dropped.
  int64_t tick = 0;
  // Unless this is 0, the input is dropped if the world is in another epoch.
  int64_t epoch = 0;
  // Of the game's input type.
  std::vector<Lane> lanes;
  // As in PlayerInput.
  Fixed view_lag;
  // In a relay world, in place of `lanes`.
  std::string opaque;
  // It has no value, and says only that the last one stands up to this tick. Every input says that no other
  // will come for an earlier tick, which is what a strict world waits for.
  bool unchanged = false;
  // In place of `lanes`: an encoded google.protobuf.Struct. The host's transport makes lanes of it.
  std::optional<std::string> fields;
};

// A one-off request, which is applied exactly once and answered by a CommandOutcome.
struct PlayerCommand {
  // Above Welcome::last_command, and rising. One that was applied before is only answered again.
  uint64_t sequence = 0;
  // As in Input, but one that is too far ahead is applied sooner. A paused world applies it at once.
  int64_t tick = 0;
  // The name of a record with a CommandSpec.
  std::string type;
  // Zeros at the end can be left out.
  std::vector<Lane> lanes;
  // As in Input.
  std::optional<std::string> fields;
};

// A client's hash is not the server's. It gets a DesyncEvidence, and then the full state.
struct DesyncNotice {
  // The first frame after the last hash that agreed.
  Version first;
  // StateDump::Fingerprint of the client's state after each frame from there on.
  std::vector<uint64_t> fingerprints;
};

// What the client made of the evidence, for the admin log.
struct DesyncReport {
  std::string text;
};

// Of a relay game's state after a tick. Players must agree on which ticks they send one for.
struct Checksum {
  int64_t epoch = 0;
  int64_t tick = 0;
  uint64_t value = 0;
};

// A relay game's state after a tick, or a part of it: join the `data`. A client sends one when it is asked,
// or unasked if the world has none. It gets one when it joins and after a desync, and the ticks that follow
// it.
struct RelayState {
  int64_t epoch = 0;
  int64_t tick = 0;
  // Empty for a game's own start, at tick 0.
  std::string data;
  bool more = false;
};

// If several wait for an answer, only the newest gets one.
struct Ping {
  // Any number, which the Pong repeats.
  int64_t client_time = 0;
};

// Asks for a snapshot that stands alone. One that comes too soon after the last is put off, not lost.
struct FullStateRequest {};

// Between the two ends of a datagram lane: messages that went by datagram and may not have arrived. It can
// have none, to keep the stream in use.
struct Repeat {
  // How many ordered messages the sender had sent before these.
  uint64_t after = 0;
  // Each is encoded as for the stream, and follows its length as a varint.
  std::string messages;
};

// It must have an acknowledgement, a body or both.
struct ClientMessage {
  // The client has every snapshot up to this sequence number. 0 says nothing.
  uint64_t acknowledge = 0;
  std::variant<std::monostate, Hello, Input, View, Ping, FullStateRequest, PlayerCommand, DesyncNotice,
               DesyncReport, Checksum, RelayState, Repeat>
      body;
};

struct PlayLimits {
  // The server sends no snapshot while this many are unacknowledged.
  int32_t window = 0;
  // Acknowledge once this many are unacknowledged. Sooner is not needed.
  int32_t acknowledge_every = 0;
  // A client is dropped once it has left the window full, or a message unread, for this long.
  int32_t stall_timeout_ms = 0;
  // In ticks ahead of the world.
  int32_t max_input_lead = 0;
  // A client is dropped once it is more than the burst above this average.
  int32_t max_messages_per_second = 0;
  int32_t max_message_burst = 0;
  int32_t full_state_interval_ms = 0;
  // The lower of the client's budget and the world's. 0 for none.
  int32_t max_snapshot_bytes = 0;
  // As in ReplicationSettings.
  std::optional<Fixed> max_view_radius;
  bool free_view = true;
  // A client with a resume token is dropped once it has sent nothing for this long.
  int32_t silence_timeout_ms = 0;
  // How long its seat is then held.
  int32_t hold_seat_ms = 0;
  // Whether the world waits for inputs.
  bool strict = false;
};

// Where a client sends its datagrams.
struct DatagramTarget {
  // A name or an address. Empty for the address that the stream is connected to.
  std::string host;
  uint32_t port = 0;
};

// A datagram lane for one stream. docs/datagrams.md specifies it.
struct DatagramOffer {
  DatagramTarget target;
  // It names the stream in the client's packets.
  uint64_t ticket = 0;
  // Each end seals with its own.
  std::string client_key;
  std::string server_key;
};

// The server's first message. It comes again after a restore, but to a ghost client only if the content has
// changed. The next snapshot stands alone, and sequence numbers go on rising. A large one comes in parts:
// join their `schema` and their `content`. The rest is repeated.
struct Welcome {
  int64_t epoch = 0;
  int32_t tick_rate = 0;
  PlayLimits limits;
  // For GhostSchema::Decode. Only for PACKED.
  std::string schema;
  // For ReadImage, if it was asked for: an empty world with this one's settings and prototypes, less
  // their server-only components.
  std::string content;
  bool more = false;
  // The last tick that ran.
  int64_t tick = 0;
  // The sequence number of the last command that this seat had applied. That and the seat are durable.
  uint64_t last_command = 0;
  // The seat that this stream has.
  std::optional<PlayerId> player;
  // In the first Welcome, if the client wants one and the server has one.
  std::optional<DatagramOffer> datagrams;
};

// Something that a system told players.
struct Event {
  // The name of its record type.
  std::string type;
  int64_t tick = 0;
  std::vector<Lane> lanes;
  // Empty if it is for everyone.
  std::optional<PlayerId> player;
  // Not sent: a client that has the game finds it from `type`.
  const RecordType* record = nullptr;
};

// A snapshot, or a part of one. Parts repeat the first three fields: join their `packed` and their `events`.
// A player's first snapshot has its seat. A paused world sends one only if there is something new to say,
// so two in a row can have the same tick, and even the same frame.
struct SnapshotPart {
  // 1 for the stream's first snapshot, and 1 more for each. Acknowledge it once `more` is false.
  uint64_t sequence = 0;
  // The first snapshot of an epoch stands alone, and its tick can be an earlier one.
  int64_t epoch = 0;
  // The Input::tick of the player's last input that this state reflects. 0 for none in this epoch.
  int64_t input_tick = 0;
  bool more = false;
  // For PackedDecoder. It holds the frame, the tick and whether the world is paused.
  std::string packed;
  // For PLAIN: bytes that the transport's own encoder made, which clients can share.
  std::shared_ptr<const std::string> plain;
  // Since the snapshot before, in order.
  std::vector<Event> events;
  // In the last part: how many were lost, because the client fell behind or a frame had too many.
  int64_t missed_events = 0;
  // For PLAIN: this client's own bytes, with its events. They go before `plain`, which can be null.
  std::string plain_head;
  // Not sent: it is a whole snapshot that a datagram lane may lose, since the next needs nothing of it but
  // its events.
  bool may_be_lost = false;
};

// Where the world's clock was when this was sent. After the first Welcome, it can come between any two
// messages, parts included.
struct Pong {
  static constexpr uint32_t kWholeTick = 65'536;

  int64_t client_time = 0;
  int64_t epoch = 0;
  // The last tick that ran.
  int64_t tick = 0;
  // How much of the time until the next tick has passed. Below kWholeTick, and 0 while paused.
  uint32_t tick_fraction = 0;
  bool paused = false;
};

// The world's image, or a part of it: join the `image`. Frames go on from it.
struct StatePart {
  int64_t epoch = 0;
  std::string image;
  bool more = false;
};

// Confirmed frames, for ReadConfirmedFrame, or a part of them: join the `data`.
struct Frames {
  std::string data;
  bool more = false;
};

// The answer to a DesyncNotice, or a part of it: join the `dump`.
struct DesyncEvidence {
  // The server's StateDump of the first frame that it knows to differ. Empty if it has kept none.
  std::string dump;
  // It knows that the frame before did not differ.
  bool exact = false;
  bool more = false;
};

// It is sent once its command's frame is durable. Outcomes come in the order of their commands.
struct CommandOutcome {
  uint64_t sequence = 0;
  Status status;
};

// Each follows the one before, or the RelayState.
struct RelayTicks {
  std::vector<RelayTick> ticks;
};

// Asks a relay client for a RelayState of the last tick that it has run.
struct RelayStateRequest {};

// A relay client's checksum is not the majority's. If there is a majority, a RelayState will follow.
struct RelayDesync {
  int64_t tick = 0;
  uint64_t own = 0;
  std::optional<uint64_t> majority;
};

using ServerMessage =
    std::variant<Welcome, SnapshotPart, Pong, StatePart, Frames, DesyncEvidence, CommandOutcome, RelayState,
                 RelayTicks, RelayStateRequest, RelayDesync, Repeat>;

// Whether a message has a place in the order that a datagram lane keeps.
inline bool IsOrdered(const ClientMessage& message) {
  return !std::holds_alternative<Hello>(message.body) && !std::holds_alternative<Ping>(message.body) &&
         !std::holds_alternative<Repeat>(message.body);
}
inline bool IsOrdered(const ServerMessage& message) {
  return !std::holds_alternative<Pong>(message) && !std::holds_alternative<Repeat>(message);
}

}  // namespace tactus::netplay
