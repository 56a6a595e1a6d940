// The library that a game links to play in a world on a server. docs/clients.md is its manual.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "clients/cpp/connect_options.h"
#include "sim/ecs/world_view.h"
#include "sim/netplay/client/session_types.h"

namespace tactus {

using ClientOptions = netplay::SessionOptions;
using netplay::ClientEvent;
using netplay::CommandOutcome;
using netplay::Desync;
using netplay::EventAs;
using netplay::EventStatus;

// One connection to one world, as a ghost, lockstep or rollback client. Use it from one thread at a time. It
// has no thread of its own, and the world changes only inside Update.
class Client {
 public:
  // Joins the world at HOST:PORT, and returns once its first state shows. An error is the server's
  // refusal, or kDeadlineExceeded.
  static absl::StatusOr<std::unique_ptr<Client>> Connect(const std::string& address, ClientOptions options,
                                                         const ConnectOptions& connect = {});

  // As Close.
  virtual ~Client() = default;

  // Call once a frame. It takes what has come, moves the world on and sends what is due, and never
  // blocks. It mends a broken stream by itself. An error says why the client is out for good, and comes from
  // every later call; the world stays readable.
  virtual absl::Status Update() = 0;
  // For a program with no frames: sleeps until Update has something to take, or the time is up.
  virtual void Wait(std::chrono::milliseconds timeout) = 0;
  // Leaves, and waits up to a second for the server to agree. Update then gives kCancelled.
  virtual absl::Status Close() = 0;
  // False while it is reconnecting.
  virtual bool connected() const = 0;

  // What to show: the ghosts, or the whole world with any guesses. Empty for a thin client. Take it anew
  // after each Update.
  virtual std::optional<WorldView> world() const = 0;
  // A lockstep or rollback client's world as of the last confirmed frame. Empty for a ghost client.
  virtual std::optional<WorldView> confirmed_world() const = 0;
  // Where to draw an entity: its Position with corrections smoothed. For a lockstep or rollback client it is
  // also blended between the last two ticks, as a ghost's Position is already.
  virtual Vec3 DisplayPosition(Entity entity) const = 0;
  // A ghost client's newest snapshot, with no interpolation. A thin client has it too. Empty for any other.
  virtual const GhostSnapshot& snapshot() const = 0;
  virtual Timelines timelines() const = 0;
  // What the last Update brought. The first has the ghosts of the first state. Read an event with EventAs.
  virtual std::span<const ClientEvent> events() const = 0;
  virtual std::span<const GhostAppearance> appearances() const = 0;
  virtual std::span<const CommandOutcome> outcomes() const = 0;
  // The client is repaired by itself, soon after.
  virtual std::span<const Desync> desyncs() const = 0;
  virtual ClientStats stats() const = 0;

  // For a ghost client: how to show a ghost that the server sends as predicted.
  virtual void SetPredicted(Entity ghost, bool predicted) = 0;
  // A view, which is for a ghost client, and an input each stand until the next. Calls that come faster than
  // the server allows are merged.
  virtual void SetView(const View& view) = 0;
  // Fails for a spectator, and for a value that the game does not allow.
  template <class T>
  absl::Status SendInput(const T& input) {
    static_assert(internal::kOptions<T>.role == RecordRole::kInput,
                  "SendInput needs a record with an InputSpec");
    return SendInputValue(ToValue(input));
  }
  // It is applied exactly once, across reconnects too. Gives the sequence number that its outcome will have.
  // It fails as SendInput does, and while 128 commands have no outcome.
  template <class T>
  absl::StatusOr<uint64_t> SendCommand(const T& command) {
    static_assert(internal::kOptions<T>.role == RecordRole::kCommand,
                  "SendCommand needs a record with a CommandSpec");
    return SendCommandValue(ToValue(command));
  }
  // The same two, for a type that is known only at run time.
  virtual absl::Status SendInputValue(const RecordValue& input) = 0;
  virtual absl::StatusOr<uint64_t> SendCommandValue(const RecordValue& command) = 0;
};

}  // namespace tactus
