#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/telemetry/metrics.h"
#include "sim/netplay/host/server_lane.h"

namespace tactus {

class Connection;

// Packets to send together.
struct DatagramBatch {
  struct Packet {
    netplay::DatagramAddress to;
    size_t size = 0;
  };

  std::vector<Packet> packets;
  // Those of each packet, in order.
  std::string bytes;
};

// The server's UDP port. Any thread can call it, and no call blocks.
class DatagramSocket {
 public:
  virtual ~DatagramSocket() = default;
  // A packet that cannot go is lost.
  virtual void Send(const DatagramBatch& batch) = 0;
  // Gives DatagramRouter::Receive what has come, on this thread.
  virtual void Poll() = 0;
};

// Gives each stream its datagram lane, with a ticket and keys of its own, and takes packets to their streams.
// Safe from any thread.
class DatagramRouter {
 public:
  struct Lane {
    uint64_t ticket = 0;
    std::unique_ptr<netplay::ServerLane> end;
  };

  explicit DatagramRouter(Metrics& metrics) : metrics_(metrics) {}

  // At most once. Until then it offers no lanes. The socket must last for as long as the streams and the
  // worlds.
  void Attach(DatagramSocket& socket, netplay::DatagramTarget target);
  // Changes where the clients of later lanes are to send. While the target's port is 0 it offers no lanes.
  void SetTarget(netplay::DatagramTarget target);

  // For a session that has just had its Hello. The end is null if no lane can be offered safely.
  Lane Open(netplay::Session& session, const std::weak_ptr<Connection>& connection);
  void Close(uint64_t ticket);

  // For the socket. Within a WriteBatch, the answers to many packets go together.
  void Receive(const netplay::DatagramAddress& from, std::string_view packet);
  // These two are as in DatagramSocket.
  void Send(const DatagramBatch& batch);
  void Poll();

 private:
  netplay::DatagramTarget Target();
  uint64_t TokenFor(uint64_t ticket, const netplay::DatagramAddress& address) const;

  Metrics& metrics_;
  // The key is set before it.
  std::atomic<DatagramSocket*> socket_ = nullptr;
  std::array<uint8_t, 32> token_key_{};

  // Guards the rest.
  std::mutex mutex_;
  netplay::DatagramTarget target_;
  absl::flat_hash_map<uint64_t, std::weak_ptr<Connection>> connections_;
};

}  // namespace tactus
