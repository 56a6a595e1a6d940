#include "services/host/write_batch.h"

#include <memory>
#include <utility>
#include <vector>

#include "services/host/connection.h"

namespace tactus {
namespace {

// So that the first clients of a large batch do not wait for the last.
constexpr size_t kMaxWaitingPackets = 128;

// One thread's. Its memory is reused.
struct Collected {
  void SendPackets() {
    if (packets.packets.empty()) return;
    router->Send(packets);
    packets.packets.clear();
    packets.bytes.clear();
  }

  int open_batches = 0;
  Scheduler* overflow = nullptr;
  std::vector<std::shared_ptr<Connection>> connections;
  DatagramRouter* router = nullptr;
  DatagramBatch packets;
};

thread_local Collected collected;

}  // namespace

WriteBatch::WriteBatch(Scheduler* overflow) : outer_overflow_(collected.overflow) {
  ++collected.open_batches;
  if (overflow != nullptr) collected.overflow = overflow;
}

WriteBatch::~WriteBatch() {
  if (collected.open_batches == 1) Flush();
  --collected.open_batches;
  collected.overflow = outer_overflow_;
}

void WriteBatch::Flush() {
  if (collected.overflow != nullptr && collected.connections.size() > kMaxInPlace) {
    collected.overflow->Post([connections = std::exchange(collected.connections, {})] {
      const WriteBatch batch;
      for (const std::shared_ptr<Connection>& connection : connections) connection->Write();
    });
  }
  // A write can add more.
  for (size_t i = 0; i < collected.connections.size(); ++i) {
    const std::shared_ptr<Connection> connection = std::move(collected.connections[i]);
    connection->Write();
  }
  collected.connections.clear();
  collected.SendPackets();
}

bool WriteBatch::Add(Connection& connection) {
  if (collected.open_batches == 0) return false;
  collected.connections.push_back(connection.self());
  return true;
}

void WriteBatch::Send(DatagramRouter& router, const netplay::DatagramAddress& to, std::string_view packet) {
  if (collected.router != &router) collected.SendPackets();
  collected.router = &router;
  collected.packets.packets.push_back({to, packet.size()});
  collected.packets.bytes += packet;
  if (collected.open_batches == 0 || collected.packets.packets.size() == kMaxWaitingPackets)
    collected.SendPackets();
}

}  // namespace tactus
