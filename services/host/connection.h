#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/datagram_router.h"
#include "services/host/host_context.h"
#include "services/host/scheduler.h"
#include "services/host/world_stats.h"
#include "services/memory/memory_budget.h"
#include "sim/netplay/host/peer.h"
#include "sim/netplay/host/session.h"

namespace tactus {

class HostedWorld;

// One client's stream, as gRPC or a WebSocket carries it. Calls come one at a time, and none may block.
class Transport {
 public:
  virtual ~Transport() = default;

  // Answer with Connection::Receive, ReceiveClose or End.
  virtual void Read() = 0;
  // Answer with Connection::OnWritten, even if it fails.
  virtual void Write(netplay::ServerMessage message) = 0;
  // Makes the write that is in flight fail.
  virtual void Abort() = 0;
  // The last call. No write is in flight.
  virtual void Finish(const absl::Status& status) = 0;
  virtual Carrier carrier() const { return Carrier::kGrpc; }
};

// Joins a Session to its transport, its datagram lane, its world and the clock. Safe from any thread. As a
// job, it watches their deadlines, and writes what no WriteBatch has. While the server is short of memory, it
// ends a stream that has been behind with large messages for kMaxBacklogWhenShort.
class Connection final : public Job, public netplay::Peer {
 public:
  using FindWorld = std::function<absl::StatusOr<std::shared_ptr<HostedWorld>>(std::string_view id)>;

  static constexpr Duration kMaxBacklogWhenShort = std::chrono::seconds(2);

  // The transport must last until its Finish.
  Connection(const HostContext& context, FindWorld find_world, Transport& transport,
             netplay::Session session);

  // Before Start: `check` can change the Hello or refuse it, before its world is looked for.
  void SetHelloCheck(std::function<absl::Status(netplay::Hello&)> check) { check_hello_ = std::move(check); }

  void SetCarrier(Carrier carrier) { carrier_ = carrier; }

  // For the transport.

  void Start();
  void Receive(netplay::ClientMessage message);
  void ReceiveClose();
  void OnWritten();
  // For each message, as it is written.
  void RecordSent(size_t bytes, bool is_snapshot);
  // Only the first reason counts.
  void End(netplay::EndReason reason, const absl::Status& status);
  // That of its world. Null until it has joined one.
  std::shared_ptr<const Content> content();

  // Starts loading what a message or a tick will read. Only once it has joined its world.
  void Prefetch() const;

  // For the DatagramRouter.
  netplay::DatagramFate ReceiveDatagram(const netplay::DatagramAddress& from, std::string_view packet,
                                        netplay::ServerLane::TokenFor token_for);
  // For a WriteBatch: writes what Access has left for it.
  void Write();
  std::shared_ptr<Connection> self() { return std::static_pointer_cast<Connection>(shared_from_this()); }

  // For the world's thread.

  const netplay::Hello& hello() const override { return *session_.hello(); }
  void Access(FunctionRef<void(netplay::Session&)> use) override;
  void End(netplay::Ending ending) override;
  bool watching() const { return session_.watching(); }
  bool has_ended();
  int64_t sent_bytes() const { return sent_bytes_; }
  ConnectionStats stats();

  Instant TakeTurn() override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Changes the session under the lock, and then does whatever follows from that.
  template <class Fn>
  void Update(Fn change);
  void Proceed(Lock& lock);
  void Join(Lock& lock);
  void Leave();
  // Starts the clock of a backlog, if the message that is about to be written is a large one.
  void NoteWrite(const netplay::ServerMessage& message);
  // Ends a stream whose backlog has lasted too long for a server that is short of memory.
  void CheckBacklog(Instant now);
  void Perform(netplay::Session::Action action);
  void CountInputs(int64_t late, int64_t dropped);
  // Sends the lane's packets, counts what it has done, and sees that it gets its next turn.
  void FlushLane(Instant now);
  void SendPacket(const netplay::DatagramAddress& to, std::string_view packet);

  const HostContext& context_;
  const FindWorld find_world_;
  Transport& transport_;
  std::function<absl::Status(netplay::Hello&)> check_hello_;
  Carrier carrier_ = Carrier::kGrpc;
  std::atomic<int64_t> sent_bytes_ = 0;
  std::atomic<int64_t> late_inputs_ = 0;

  std::mutex mutex_;
  netplay::Session session_;
  // Its end is null unless the client has been offered a lane.
  DatagramRouter::Lane lane_;
  // A turn has been asked for by then, for the lane.
  Instant lane_turn_ = kNever;
  // It is counted in Metrics::datagram_clients.
  bool counts_as_udp_ = false;
  // From its Hello to its end.
  std::shared_ptr<HostedWorld> world_;
  // For the session and the transport themselves. Messages count with the world's StreamMemory.
  MemoryShare memory_{context_.memory};
  // Set from a large write until nothing is left to write.
  std::optional<Instant> backlog_since_;
  // Its turn comes no later than this, if that is still ahead.
  Instant next_backlog_check_{};
  bool sought_world_ = false;
  bool left_ = false;
  bool finished_ = false;
  // A thread is in Proceed, and will see any change.
  bool proceeding_ = false;
};

// For Peer::End.
inline netplay::Ending EndingOf(netplay::EndReason reason, const absl::Status& status) {
  return {reason, std::string(status.message()), static_cast<ErrorCode>(status.code())};
}

// Between the host's clock and the one that sessions keep. kNever and kNoTime match.
inline netplay::HostTime ToHostTime(Instant instant) { return instant.time_since_epoch(); }

}  // namespace tactus
