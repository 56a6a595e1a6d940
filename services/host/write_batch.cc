#include "services/host/write_batch.h"

#include <utility>

#include "services/host/connection.h"

namespace tactus {
namespace {

// So that the first clients of a large batch do not wait for the last.
constexpr size_t kMaxWaitingPackets = 64;
// What a small match needs, so that it allocates once.
constexpr size_t kUsualClients = 12;
constexpr size_t kUsualBytes = 1000;

}  // namespace

WriteBatch*& WriteBatch::Current() {
  thread_local WriteBatch* current = nullptr;
  return current;
}

WriteBatch::WriteBatch(Scheduler* overflow) : overflow_(overflow) {
  if (Current() == nullptr) Current() = this;
}

WriteBatch::~WriteBatch() {
  if (Current() != this) return;
  Flush();
  Current() = nullptr;
}

void WriteBatch::Flush() {
  WriteBatch* const batch = Current();
  if (batch == nullptr) return;
  std::vector<std::shared_ptr<Connection>>& connections = batch->connections_;
  if (batch->overflow_ != nullptr && connections.size() > kMaxInPlace) {
    batch->overflow_->Post([many = std::exchange(connections, {})] {
      const WriteBatch elsewhere;
      for (const std::shared_ptr<Connection>& connection : many) connection->Write();
    });
  }
  // NOLINTNEXTLINE(modernize-loop-convert): a write can add more.
  for (size_t i = 0; i < connections.size(); ++i) {
    const std::shared_ptr<Connection> connection = std::move(connections[i]);
    connection->Write();
  }
  connections.clear();
  batch->SendPackets();
}

bool WriteBatch::Add(Connection& connection) {
  WriteBatch* const batch = Current();
  if (batch == nullptr) return false;
  batch->connections_.reserve(kUsualClients);
  batch->connections_.push_back(connection.self());
  return true;
}

void WriteBatch::Send(DatagramRouter& router, const netplay::DatagramAddress& to, std::string_view packet) {
  const WriteBatch unless_there_is_one;
  WriteBatch& batch = *Current();
  batch.router_ = &router;
  DatagramBatch& waiting = batch.packets_;
  if (waiting.packets.empty()) {
    waiting.packets.reserve(kUsualClients);
    waiting.bytes.reserve(kUsualBytes);
  }
  waiting.packets.push_back({to, packet.size()});
  waiting.bytes += packet;
  if (waiting.packets.size() == kMaxWaitingPackets) batch.SendPackets();
}

void WriteBatch::SendPackets() {
  if (packets_.packets.empty()) return;
  router_->Send(packets_);
  packets_.packets.clear();
  packets_.bytes.clear();
}

}  // namespace tactus
