#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/netplay/host/host_time.h"
#include "sim/netplay/host/snapshot_maker.h"
#include "sim/netplay/host/world_status.h"
#include "sim/netplay/messages.h"
#include "sim/netplay/snapshot_receipts.h"

namespace tactus::netplay {

// What a client's link has room for.
struct SnapshotPace {
  HostTime not_before{};
  // A byte budget, besides the client's and the world's.
  std::optional<size_t> max_bytes;
};

// When one ghost client gets a snapshot, and what is left to write of it. A snapshot is ordered, made,
// delivered and written before the next is ordered, so a slow client gets fewer and never old ones.
class GhostSender {
 public:
  // How a snapshot has left.
  enum class Carriage : uint8_t { kReliable, kMayBeLost };

  // For a player or a spectator.
  explicit GhostSender(const Hello& hello) : maker_(hello), view_(hello.view) {}
  // For a watcher, which has no window. The other two are as in Watch.
  GhostSender(const Hello& hello, HostTime period, uint64_t max_snapshots);

  void SetLimits(const PlayLimits& limits) { limits_ = limits; }
  // The world is in a new epoch.
  void Restart() { next_full_ = {}; }
  // Makes the snapshot that is under way the last, or else the first.
  void Close();
  // Drops all that it holds, for a stream that has ended.
  void Stop();
  void SetPace(const SnapshotPace& pace) { pace_ = pace; }

  // What the client says. Each error is its fault.
  void SetView(const View& view);
  void RequestFull() { wants_full_ = true; }
  Status Acknowledge(uint64_t sequence);
  Status NoteReceipts(SnapshotReceipts receipts);

  bool window_is_full() const;
  // It has written its last snapshot.
  bool is_done() const { return written_ == last_; }

  // When a snapshot of this state is due, or kNoTime.
  HostTime DueFor(Version version, const WorldStatus& world) const;
  SnapshotOrder TakeOrder(Version version, const WorldStatus& world, int64_t input_tick, HostTime now);
  // Between TakeOrder and Deliver, another thread can use it.
  SnapshotMaker& maker() { return maker_; }
  void Deliver(Shipment shipment);

  bool HasNext() const { return taken_ < outbox_.size(); }
  // The OwnBytes of all that Next has yet to give.
  size_t waiting_bytes() const { return waiting_bytes_; }
  ServerMessage Next();
  // After every write, whether or not it was of this sender's.
  void OnWritten(Carriage carriage);

 private:
  SnapshotMaker maker_;
  View view_;
  bool watching_ = false;
  HostTime period_{};
  PlayLimits limits_;

  // The last snapshot at each stage. One is sent once the transport has its last part.
  uint64_t ordered_ = 0;
  uint64_t sent_ = 0;
  uint64_t written_ = 0;
  uint64_t acknowledged_ = 0;
  // The stream ends once this one is written.
  std::optional<uint64_t> last_;
  // Those that the client has, or is sure to get.
  SnapshotReceipts receipts_;
  Version ordered_version_;
  bool making_ = false;
  bool stopped_ = false;

  // One shipment, of which the first `taken_` messages are gone.
  std::vector<ServerMessage> outbox_;
  size_t taken_ = 0;
  size_t waiting_bytes_ = 0;

  bool wants_full_ = false;
  // Another snapshot of the last state would tell the client more.
  bool has_more_to_tell_ = false;
  HostTime next_period_{};
  HostTime next_repeat_{};
  HostTime next_full_{};
  SnapshotPace pace_;
};

}  // namespace tactus::netplay
