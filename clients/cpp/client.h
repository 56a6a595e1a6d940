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
#include "sim/ecs/world_view.h"
#include "sim/netplay/client/session_types.h"

namespace tactus {

using ClientOptions = netplay::SessionOptions;
using netplay::EventAs;

struct ClientStats : netplay::SessionStats {
  // Of whole protobuf messages, without gRPC's framing.
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
};

// One connection to one world. Use it from one thread at a time. It has no thread of its own, and the
// world changes only inside Update.
class Client {
 public:
  // Joins the world at HOST:PORT, and returns once its first state shows. An error is the server's
  // refusal, or kDeadlineExceeded.
  static absl::StatusOr<std::unique_ptr<Client>> Connect(
      const std::string& address, ClientOptions options,
      std::chrono::milliseconds timeout = std::chrono::seconds(30));

  // Leaves at once.
  virtual ~Client() = default;

  // Call once a frame. It takes what has come, moves the world on and sends what is due, and never
  // blocks. An error says why the stream ended, and comes from every later call; the world stays readable.
  virtual absl::Status Update() = 0;
  // For a program with no frames: sleeps until Update has something to take, or the time is up.
  virtual void Wait(std::chrono::milliseconds timeout) = 0;
  // Leaves, and waits up to a second for the server to agree. Update then gives kCancelled.
  virtual absl::Status Close() = 0;

  // The ghosts, under the server's ids. Empty for a thin client. Take it anew after each Update.
  virtual std::optional<WorldView> world() const = 0;
  // The newest snapshot, with no interpolation. A thin client has it too.
  virtual const GhostSnapshot& snapshot() const = 0;
  virtual Timelines timelines() const = 0;
  // What the last Update brought. The first has the ghosts of the first state. Read an event with EventAs.
  virtual std::span<const netplay::Event> events() const = 0;
  virtual std::span<const GhostAppearance> appearances() const = 0;
  virtual ClientStats stats() const = 0;

  // Each of these two stands until the next. Calls that come faster than the server allows are merged.
  virtual void SetView(const View& view) = 0;
  // Fails for a spectator, and for a value that the game does not allow.
  template <class T>
  absl::Status SendInput(const T& input) {
    static_assert(internal::kOptions<T>.role == RecordRole::kInput,
                  "SendInput needs a record with an InputSpec");
    return SendInputValue(ToValue(input));
  }

 private:
  virtual absl::Status SendInputValue(const RecordValue& input) = 0;
};

}  // namespace tactus
