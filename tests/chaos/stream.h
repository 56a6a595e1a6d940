#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "clients/cpp/play_stream.h"
#include "services/host/connection.h"
#include "tests/chaos/cluster.h"

namespace tactus::chaos {

// One Play call, as gRPC carries it: serialised, in order, delayed, and held back by a slow reader.
class Stream final : public Transport, public std::enable_shared_from_this<Stream> {
 public:
  Stream(const Plan& plan, Server& server) : plan_(plan), server_(server), path_(server.udp().Connect()) {}

  // Starts the call, from this process.
  std::unique_ptr<internal::PlayStream> Open();
  bool is_open() const { return !cancelled_ && !broken_; }

  // What is on its way is lost, and each end finds out in its own time.
  void Break();
  // Nothing arrives before then, not even the news of a break. It can be kForever.
  void StallUp(Duration until) { up_.stalled_until = until; }
  void StallDown(Duration until) { down_.stalled_until = until; }

  // Its datagrams go their own way, which none of those affects.
  Udp::Path& path() { return server_.udp().path(path_); }

  void Read() override;
  void Write(netplay::ServerMessage message) override;
  void Abort() override { Break(); }
  void Finish(const absl::Status& status) override;

 private:
  class ClientEnd;

  struct Packet {
    Duration arrival;
    // Empty for the end of that side's messages.
    std::optional<std::string> bytes;
  };
  struct Direction {
    // When the first packet arrives, or kForever.
    Duration due() const {
      return packets.empty() ? kForever : std::max(packets.front().arrival, stalled_until);
    }
    Packet Take();

    std::deque<Packet> packets;
    size_t bytes = 0;
    Duration stalled_until{};
    // When the receiver is told that the call is broken.
    Duration reset = kForever;
  };

  void Send(Direction& direction, std::optional<std::string> bytes);
  bool IsReset(const Direction& direction) const {
    return Now() >= std::max(direction.reset, direction.stalled_until);
  }
  void Serve(rpc::Dispatcher& dispatcher);
  // Does one thing that is due at the server, if any is.
  bool Pump(Connection& connection);
  void Deliver(Connection& connection, const Packet& packet);
  void CheckWindow(const netplay::ServerMessage& message);

  const Plan& plan_;
  Server& server_;
  const size_t path_;
  Direction up_;
  Direction down_;
  bool broken_ = false;
  bool cancelled_ = false;

  bool reading_ = false;
  bool writing_ = false;
  bool told_gone_ = false;
  std::optional<absl::Status> status_;
  uint64_t window_ = 0;
  uint64_t acknowledged_ = 0;
};

}  // namespace tactus::chaos
