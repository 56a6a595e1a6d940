#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "clients/cpp/play_stream.h"
#include "services/host/connection.h"
#include "tests/netplay/virtual_udp.h"

namespace tactus::testing {

// A stream in memory, between a real Connection and a real client. Like gRPC, it takes only so many unread
// messages.
class Pipe final : public Transport, public std::enable_shared_from_this<Pipe> {
 public:
  using Now = std::function<TimeSpan()>;

  // Can change each message on its way. An error ends the stream, and an empty response is dropped.
  class Meddler {
   public:
    virtual ~Meddler() = default;
    virtual absl::StatusOr<netplay::ClientMessage> OnRequest(const netplay::ClientMessage& message,
                                                             Connection& connection) = 0;
    virtual std::optional<netplay::ServerMessage> OnResponse(netplay::ServerMessage message) = 0;
  };

  // `now` is the client's clock.
  explicit Pipe(Now now) : now_(std::move(now)) {}

  // The port must outlive it. Whatever befalls the stream befalls its datagrams too.
  void Open(std::shared_ptr<Connection> connection, VirtualUdp& udp, std::shared_ptr<UdpPath> path);
  std::unique_ptr<internal::PlayStream> ClientEnd();
  // Hands over what can go. Returns whether anything did.
  bool Pump();
  // The server is done with it.
  bool finished() const { return status_.has_value(); }
  const std::optional<absl::Status>& status() const { return status_; }

  // Both ends learn of it at once, and what was on its way is lost.
  void Break();
  // Nothing gets through, and neither end is told, not even that the other has gone.
  void Stall() { stalled_ = true; }
  void Unstall() { stalled_ = false; }
  // Only what the server sends is lost, without either end being told.
  void Deafen() { deaf_ = true; }
  // As if the client had sent it. The client must send nothing by datagram, since a lane counts messages.
  void Inject(netplay::ClientMessage message) { up_.push_back(std::move(message)); }
  void SetMeddler(Meddler* meddler) { meddler_ = meddler; }

  void Read() override { reading_ = true; }
  void Write(netplay::ServerMessage message) override { writing_ = std::move(message); }
  void Abort() override { Break(); }
  void Finish(const absl::Status& status) override;

 private:
  class End;

  void DeliverDown(netplay::ServerMessage message);
  void DeliverUp(netplay::ClientMessage message);

  Now now_;
  Meddler* meddler_ = nullptr;
  std::shared_ptr<Connection> connection_;
  VirtualUdp* udp_ = nullptr;
  size_t socket_ = 0;
  std::vector<internal::PlayStream::Datagram> datagrams_;
  std::deque<netplay::ClientMessage> up_;
  std::vector<internal::PlayStream::Arrival> down_;
  std::optional<netplay::ServerMessage> writing_;
  std::optional<absl::Status> status_;
  bool reading_ = false;
  bool closed_ = false;
  bool broken_ = false;
  bool told_broken_ = false;
  bool stalled_ = false;
  bool deaf_ = false;
  // Of states, frames and datagrams.
  uint64_t bytes_down_ = 0;
};

}  // namespace tactus::testing
