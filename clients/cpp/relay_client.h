// The client of a relay world, for a game that simulates in its own engine. docs/relay.md is its manual.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "clients/cpp/connect_options.h"
#include "sim/netplay/client/relay_session.h"

namespace tactus {

namespace internal {
class Dialer;
class Link;
}  // namespace internal

struct RelayOptions {
  // These are as in ClientOptions.
  std::string world;
  std::optional<PlayerId> player;
  std::optional<TeamId> team;
  std::string resume_token;
  // Hands ticks over at an even pace, for lockstep. Otherwise they come as soon as they can, for a game that
  // rolls back by itself.
  bool paced = true;
};

// Use it from one thread at a time. What it shares with Client works as it does there.
class RelayClient {
 public:
  static absl::StatusOr<std::unique_ptr<RelayClient>> Connect(const std::string& address,
                                                              const RelayOptions& options,
                                                              const ConnectOptions& connect = {});
  // For tests, over any transport. It has no state until an Update brings one.
  RelayClient(std::unique_ptr<internal::Dialer> dialer, const RelayOptions& options,
              const ConnectOptions& connect);
  ~RelayClient();

  // Call once a frame, and act on what it gives.
  absl::StatusOr<netplay::RelayNews> Update();
  void Wait(std::chrono::milliseconds timeout);
  absl::Status Close();
  bool connected() const;
  ClientStats stats() const;

  // Up to 1,024 bytes. It stands until the next.
  absl::Status SendInput(std::string_view bytes);
  // The last tick that has this player's input, and that input, for a game that runs ahead.
  int64_t input_tick() const { return session_.timelines().predicted_tick; }
  std::string_view InputAt(int64_t tick) const { return session_.InputAt(tick); }

  // Each is of the game's state after that tick.
  absl::Status SendChecksum(int64_t tick, uint64_t value);
  absl::Status UploadState(int64_t tick, std::string state);

 private:
  absl::Status Sent(const Status& status);

  netplay::RelaySession session_;
  std::unique_ptr<internal::Link> link_;
};

}  // namespace tactus
