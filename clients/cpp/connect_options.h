// What the clients of every mode have in common.
#pragma once

#include <chrono>
#include <cstdint>

#include "clients/cpp/credentials.h"
#include "sim/netplay/client/session_types.h"

namespace tactus {

// A slower network than the real one, for trying a game out.
struct SimulatedNetwork {
  // Added to the round trip, half in each direction.
  std::chrono::milliseconds round_trip{};
  // The round trip varies by up to this much either way. Messages stay in order.
  std::chrono::milliseconds jitter{};
  uint64_t seed = 1;
};

struct ConnectOptions {
  // For the first state.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // If the stream breaks, the client opens others for as long as the world holds seats. Unless its options
  // give a resume token, it makes one up.
  bool reconnect = true;
  SimulatedNetwork simulated;
  Credentials credentials;
};

struct ClientStats : netplay::SessionStats {
  // Of whole protobuf messages, without gRPC's framing.
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
};

}  // namespace tactus
