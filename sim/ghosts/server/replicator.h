#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world_state.h"
#include "sim/ghosts/codec/hashed_list.h"
#include "sim/ghosts/codec/packed_encoder.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/ghosts/server/ghost_index.h"
#include "sim/ghosts/server/memory_loan.h"
#include "sim/ghosts/server/relevancy.h"
#include "sim/ghosts/server/section_capture.h"
#include "sim/ghosts/server/team_filter.h"

namespace tactus {

struct ReplicatorOptions {
  enum class Serializers : uint8_t {
    kUse,
    kIgnore,
    // Runs the generic path too, sends its result, and reports any difference in serializer_fault().
    kCheck,
  };

  Serializers serializers = Serializers::kUse;
  // If it is set, snapshots count with it for as long as they are kept. What clients share counts once.
  std::shared_ptr<MemoryLender> lender;
};

// The server's side of replication for one world. It does once, for all clients, whatever they have
// in common; GhostStream has each client's own part. It never changes the world. One thread at a time
// may use it and its streams.
class Replicator final : private GhostFates {
 public:
  // About the most memory that it keeps for each entity of the state, beside the snapshots.
  static constexpr size_t kBytesPerEntity = 128;

  static Result<std::unique_ptr<Replicator>> Create(std::shared_ptr<const Content> content,
                                                    const ReplicatorOptions& options = {});

  const std::shared_ptr<const GhostSchema>& schema() const { return schema_; }
  const std::shared_ptr<MemoryLender>& lender() const { return index_.lender(); }

  // Moves on to a state with the same content: the world's own, or a saved copy. It must stay alive and
  // unchanged while snapshots are made from it. Frames can be skipped.
  void SetState(const WorldState& state);
  const WorldState& state() const { return index_.state(); }

  // The first difference that Serializers::kCheck found.
  const Status& serializer_fault() const { return serializer_fault_; }
  const PackedEncoder& encoder() const { return encoder_; }

  // The rest are the steps that GhostStream takes.

  const internal::Relevancy& relevancy() const { return relevancy_; }
  // All that is relevant to a viewer. Within a frame, equal sections and equal snapshots are one object.
  // With `may_repeat`, more of them are equal; see WithoutRepeats.
  std::shared_ptr<const GhostSnapshot> Capture(const GhostViewer& viewer, bool may_repeat = false);
  std::string Encode(const NumberedSnapshot& current, std::span<const NumberedSnapshot> baselines,
                     std::span<const Entity> also_left);
  const GhostFates& fates() const { return *this; }

 private:
  Replicator(std::shared_ptr<const Content> content, std::shared_ptr<const GhostSchema> schema,
             const GhostRules* rules, const ReplicatorOptions& options);

  bool StillExists(Entity ghost) const override { return state().IsAlive(ghost); }
  std::optional<int64_t> SpawnTick(Entity ghost) const override;

  std::shared_ptr<const GhostSection> CaptureChosen(internal::LayoutEntry& entry);
  std::shared_ptr<const GhostSection> CaptureSection(internal::SectionCapture::Request request);
  void ReportFault(std::string_view function, const GhostLayout& layout);

  std::shared_ptr<const Content> content_;
  std::shared_ptr<const GhostSchema> schema_;
  bool checking_;
  internal::GhostIndex index_;
  internal::Relevancy relevancy_;
  internal::SectionCapture capture_;
  internal::TeamFilter team_filter_;
  PackedEncoder encoder_;
  // For checking, with the game's serializers.
  PackedEncoder checked_encoder_;
  Status serializer_fault_;
  // This frame's, by their sections' addresses.
  internal::HashedList<std::shared_ptr<const GhostSnapshot>> snapshots_;
  std::vector<Entity> scratch_;
};

}  // namespace tactus
