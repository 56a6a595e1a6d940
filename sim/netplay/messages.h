// The messages of a Play stream, for any transport that delivers them all and in order.
// api/tactus/v1/play_service.proto has the same ones, and the reasons that a stream can end for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/server/ghost_viewer.h"
#include "sim/math/fixed.h"

namespace tactus::netplay {

enum class Encoding : uint8_t { kPlain, kPacked };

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
};

// It stands until the player's next, and replaces any that wait for the same or a later tick. A value out
// of range ends the stream, as does an input from a spectator or for a game that takes none.
struct Input {
  // Systems first see it in the step that reaches this tick. If that has passed, as 0 always has, they see
  // it in the next. One that is more than PlayLimits::max_input_lead ahead is dropped.
  int64_t tick = 0;
  // Unless this is 0, the input is dropped if the world is in another epoch.
  int64_t epoch = 0;
  // Of the game's input type.
  std::vector<Lane> lanes;
};

// If several wait for an answer, only the newest gets one.
struct Ping {
  // Any number, which the Pong repeats.
  int64_t client_time = 0;
};

// Asks for a snapshot that stands alone. One that comes too soon after the last is put off, not lost.
struct FullStateRequest {};

// It must have an acknowledgement, a body or both.
struct ClientMessage {
  // The client has every snapshot up to this sequence number. 0 says nothing.
  uint64_t acknowledge = 0;
  std::variant<std::monostate, Hello, Input, View, Ping, FullStateRequest> body;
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
};

// The server's first message. It comes again if a restore changes the world's content. The next snapshot
// stands alone, and sequence numbers go on rising. A large one comes in parts: join their `schema` and
// their `content`. The rest is repeated.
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
};

// Something that a system told players.
struct Event {
  // The name of its record type.
  std::string type;
  int64_t tick = 0;
  std::vector<Lane> lanes;
  // Empty if it is for everyone.
  std::optional<PlayerId> player;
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

using ServerMessage = std::variant<Welcome, SnapshotPart, Pong>;

}  // namespace tactus::netplay
