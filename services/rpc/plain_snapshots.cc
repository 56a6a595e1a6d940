#include "services/rpc/plain_snapshots.h"

#include <algorithm>
#include <span>
#include <utility>

#include "google/protobuf/arena.h"
#include "services/rpc/value_writer.h"
#include "sim/ghosts/ghost_diff.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {
namespace {

// A buffer goes out in runs of about this many lanes, which take well under a part.
constexpr size_t kRunLanes = 4096;

void Append(const v1::Snapshot& piece, std::vector<std::string>& parts) {
  if (parts.empty() || parts.back().size() >= kPartBytes) parts.emplace_back();
  piece.AppendToString(&parts.back());
}

// Builds and serialises one ghost at a time, in memory that it reuses.
class GhostWriter final : public GhostDiffSink {
 public:
  explicit GhostWriter(const WorldState& state) : state_(state), values_(state.content()) {}

  void Despawn(Entity ghost) override { StartPiece().add_despawned(ghost.id()); }

  void Begin(Entity ghost, bool spawned) override {
    StartGhost(ghost.id());
    if (!spawned) return;
    ghost_->set_spawned(true);
    if (const EntityPrototype* prototype = state_.PrototypeOf(ghost)) ghost_->set_prototype(prototype->id);
  }

  void Change(const ComponentChange& change) override {
    const RecordType& type = *change.type;
    v1::Component& component = (*ghost_->mutable_components())[type.name];
    if (change.enabled) component.set_enabled(*change.enabled);
    if (change.fields == 0 || type.fields.empty()) return;
    if (type.is_buffer()) return WriteBuffer(type, change.lanes, component);
    values_.WriteFields(type, change.lanes, *component.mutable_fields(), change.fields);
  }

  void Remove(const RecordType& type) override { ghost_->add_removed_components(type.name); }

  EncodedGhosts Finish() && {
    StartPiece();
    return std::move(parts_);
  }

 private:
  void WriteBuffer(const RecordType& type, std::span<const Lane> lanes, v1::Component& component) {
    const size_t run = std::max<size_t>(kRunLanes / type.lane_count, 1) * type.lane_count;
    google::protobuf::ListValue* items = component.mutable_items();
    for (; lanes.size() > run; lanes = lanes.subspan(run)) {
      values_.WriteItems(type, lanes.first(run), *items);
      StartGhost(ghost_->id());
      items = &(*ghost_->mutable_more_items())[type.name];
    }
    values_.WriteItems(type, lanes, *items);
  }

  void StartGhost(int64_t id) {
    ghost_ = StartPiece().add_ghosts();
    ghost_->set_id(id);
  }

  v1::Snapshot& StartPiece() {
    if (piece_ != nullptr) Append(*piece_, parts_);
    arena_.Reset();
    piece_ = google::protobuf::Arena::Create<v1::Snapshot>(&arena_);
    return *piece_;
  }

  const WorldState& state_;
  const ValueWriter values_;
  std::vector<char> first_block_ = std::vector<char>(size_t{16} << 10);
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  v1::Snapshot* piece_ = nullptr;
  v1::Ghost* ghost_ = nullptr;
  EncodedGhosts parts_;
};

v1::Snapshot EventPiece(const Content& content, const TimedEvent& timed) {
  v1::Snapshot piece;
  v1::Event& event = *piece.add_events();
  event.set_type(timed.value.type->name);
  event.set_tick(timed.tick);
  if (timed.recipient) event.set_player(*timed.recipient);
  ValueWriter(content).WriteFields(*timed.value.type, timed.value.lanes, *event.mutable_fields());
  return piece;
}

}  // namespace

EncodedGhosts EncodePlainGhosts(const WorldState* baseline, const WorldState& state) {
  GhostWriter writer(state);
  DiffGhosts(baseline, state, writer);
  return std::move(writer).Finish();
}

std::vector<std::string> EncodePlainHeads(const Snapshot& snapshot) {
  // Events start in the last message that has ghosts.
  std::vector<std::string> heads(std::max<size_t>(snapshot.ghosts->size(), 1));
  for (const auto& event : snapshot.events) Append(EventPiece(*snapshot.content, *event), heads);
  v1::Snapshot header;
  header.set_epoch(snapshot.epoch);
  header.set_frame(snapshot.frame);
  header.set_tick(snapshot.tick);
  header.set_paused(snapshot.paused);
  header.set_full(snapshot.full);
  for (std::string& head : heads) {
    const bool last = &head == &heads.back();
    header.set_more(!last);
    header.set_missed_events(last ? snapshot.missed_events : 0);
    header.AppendToString(&head);
  }
  return heads;
}

}  // namespace tactus::rpc
