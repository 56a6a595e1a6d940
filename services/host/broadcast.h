#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "services/host/event_history.h"
#include "services/host/host_context.h"
#include "services/host/scheduler.h"
#include "services/host/viewer.h"
#include "sim/ecs/world.h"

namespace tactus {

// Takes one world to its viewers. The world's thread only copies the state, and only if a viewer has
// room for it. An encoder thread then diffs the copy once for each baseline that viewers hold.
class Broadcast final : public Job {
 public:
  // The most old states that are kept. A viewer whose own is dropped gets the full state next.
  static constexpr size_t kMaxBaselines = 16;

  explicit Broadcast(const HostContext& context) : context_(context) {}

  // For any thread.

  size_t viewer_count() const { return viewer_count_; }
  void Remove(const Viewer& viewer);
  // The viewer has room for a snapshot. Returns when the world should next call Offer, or kNever if its
  // next frame is soon enough.
  Instant SetReady(const Viewer& viewer);

  // For the world's thread.

  void Add(std::shared_ptr<Viewer> viewer, const ViewOptions& options);
  // After every frame.
  void Record(const World& world);
  // After any number of frames. Returns when to call again even if there is no new frame, or kNever.
  Instant Offer(const World& world, int64_t epoch);
  // On a restore, because events can name prototypes that the new state lacks.
  void ForgetEvents();
  void EndAll(const absl::Status& reason);

  Instant TakeTurn() override;

 private:
  // Names a state. Later ones compare higher.
  struct Version {
    int64_t epoch = 0;
    uint64_t frame = 0;

    friend auto operator<=>(const Version&, const Version&) = default;
  };
  struct Copy {
    Version version;
    EventHistory::Mark events;
    WorldState state;
  };
  struct Seat {
    enum class Phase : uint8_t { kReady, kDue, kSending };

    std::shared_ptr<Viewer> viewer;
    ViewOptions options;
    Phase phase = Phase::kReady;
    Instant not_before;
    Version sent;
    EventHistory::Mark events;
    // The state at `sent`, unless it was dropped.
    std::shared_ptr<const Copy> baseline;
  };
  struct Delivery {
    std::shared_ptr<Viewer> viewer;
    std::shared_ptr<const Copy> baseline;
    Snapshot snapshot;
  };
  // Keeps the last copy that fell out of use, because refilling one moves only what changed.
  struct Spare {
    std::mutex mutex;
    std::unique_ptr<Copy> copy;
  };

  static std::shared_ptr<const Copy> MakeCopy(const World& world, Version version, EventHistory::Mark events,
                                              const std::shared_ptr<Spare>& spare);
  Delivery Dispatch(Seat& seat);
  void DropOldBaselines();
  std::shared_ptr<const EncodedGhosts> Encode(const Copy* baseline, const Copy& copy);
  void OnSeatsChanged();

  const HostContext& context_;
  std::atomic<size_t> viewer_count_ = 0;

  std::mutex mutex_;
  absl::flat_hash_map<const Viewer*, Seat> seats_;
  EventHistory events_;
  Version offered_;
  std::shared_ptr<const Copy> newest_;
  // Null while nobody watches.
  std::shared_ptr<Spare> spare_;

  // Only TakeTurn uses these: the ways to reach one state, by baseline.
  Version encoded_version_;
  std::map<Version, std::shared_ptr<const EncodedGhosts>> encoded_;
};

}  // namespace tactus
