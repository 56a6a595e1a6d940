// What the clients of every mode have in common.
#pragma once

#include <chrono>
#include <cstdint>

#include "clients/cpp/credentials.h"
#include "sim/netplay/client/connection.h"
#include "sim/netplay/client/session_types.h"

namespace tactus {

// A slower network than the real one, for trying a game out.
struct SimulatedNetwork {
  // Added to the round trip, half in each direction.
  std::chrono::milliseconds round_trip{};
  // The round trip varies by up to this much either way. Datagrams can overtake each other, and the stream
  // stays in order.
  std::chrono::milliseconds jitter{};
  uint64_t seed = 1;
  // The share of packets that is lost in each direction, from 0 to 100. A lost datagram never comes. A lost
  // packet of the stream comes late, and holds back all that follows it, as with TCP.
  double loss_percent = 0;
};

struct ConnectOptions {
  // For the first state.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // If the stream breaks, the client opens others. Unless its options give a resume token, it makes one up.
  bool reconnect = true;
  SimulatedNetwork simulated;
  Credentials credentials;
  // How long it goes on trying. This can be longer than the world holds a seat: a server that was down holds
  // its seats from when it comes back, and one that has given the seat up says so at once.
  std::chrono::milliseconds reconnect_for = std::chrono::minutes(5);
  // Play goes by UDP whenever the server offers that and packets get through, and otherwise on the stream.
  bool datagrams = true;
};

struct ClientStats : netplay::SessionStats, netplay::DatagramStats {
  // Of whole protobuf messages and datagrams, without the headers of gRPC and of UDP.
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
};

}  // namespace tactus
