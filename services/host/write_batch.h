#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "services/host/datagram_router.h"
#include "services/host/scheduler.h"

namespace tactus {

class Connection;

// While one is open, its thread collects the connections that get something to write, and the packets that
// they send. It then writes them itself, with no other thread to wake and one system call for all the
// packets. It flushes as it ends. One that is opened within another does nothing.
class WriteBatch {
 public:
  // A thread that must not be kept writes to at most this many connections, and hands more to `overflow`.
  static constexpr size_t kMaxInPlace = 64;

  explicit WriteBatch(Scheduler* overflow = nullptr);
  WriteBatch(const WriteBatch&) = delete;
  WriteBatch& operator=(const WriteBatch&) = delete;
  ~WriteBatch();

  // Writes what this thread has collected. Call it before anything slow, with no connection's lock held.
  static void Flush();
  // False if this thread has no batch open.
  static bool Add(Connection& connection);
  // With no batch open, the packet goes at once.
  static void Send(DatagramRouter& router, const netplay::DatagramAddress& to, std::string_view packet);

  // This thread's open batch, or null. Whoever runs several threads on one must keep it for each.
  static WriteBatch*& Current();

 private:
  void SendPackets();

  Scheduler* const overflow_;
  std::vector<std::shared_ptr<Connection>> connections_;
  DatagramRouter* router_ = nullptr;
  DatagramBatch packets_;
};

}  // namespace tactus
