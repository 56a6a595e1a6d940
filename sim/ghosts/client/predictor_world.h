#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/ecs/replica.h"
#include "sim/ghosts/client/baseline.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/ghosts/client/local_ids.h"
#include "sim/ghosts/client/mirror.h"

namespace tactus::internal {

// A world that holds a baseline and runs the game's predicted systems. Pictures go in and come out, with
// the mirror's bindings and the ids that the mirror shows.
class PredictorWorld : private StepObserver {
 public:
  // A ghost with more ancestors than this, as in a cycle that a server made up, is cut from its parent.
  static constexpr int kMaxAncestors = 256;

  // The mirror and the ids must outlive it.
  PredictorWorld(Mirror& mirror, LocalIds& local_ids, std::optional<PlayerId> player);

  // Replaces all that it holds.
  void Load(const Baseline& baseline, const GhostPicture& simulated);
  // A system or a command that fails is cut short, and the rest of the step still runs. Returns those
  // failures.
  std::vector<Status> Step(const Frame& frame, GhostPicture& picture, std::vector<PredictedEvent>& events);
  // Whether its systems have left this context, which it was loaded with, as it was.
  bool HasUntouched(const GhostPicture& context);

 private:
  const WorldState& state() const { return replica_.state(); }

  void Clear(Domain domain);
  void Place(const GhostValues& ghost, bool as_context);
  void CutLongAncestry(Entity ghost);

  // A table is idle if it was loaded with context alone, and nothing has written to it since. Its rows need
  // no reading.
  void NoteContextTables();
  void ForgetWrittenTables();
  bool IsIdle(const Table& table) const {
    return table.index() < idle_tables_.size() && idle_tables_[table.index()];
  }

  void AfterStage(std::string_view system, const WorldState& state) override;
  void TakeEvents();

  void Capture(Entity entity, const Table& table, GhostPicture& picture);
  bool IsOwned(Entity entity) const;
  // What the server would send of a table's ghosts. Null if the mirror has too many kinds.
  const GhostBinding* BindingFor(const Table& table, bool owned);
  // Into lanes_. The entity must have the binding's components.
  void Read(Entity entity, const GhostBinding& binding);
  bool HasServerId(Entity entity) const { return std::ranges::binary_search(named_, entity); }
  // For a spawn that does not show, a local id that is never alive.
  Entity ShownId(Entity entity) const;

  Mirror& mirror_;
  LocalIds& local_ids_;
  std::optional<PlayerId> player_;
  Replica replica_;
  std::shared_ptr<const GhostSchema> schema_;
  // Baseline::named.
  std::vector<Entity> named_;
  // Spawns take slots from here on, past every id that a baseline has named.
  std::array<uint32_t, kDomainCount> first_own_slot_ = {1, 1, 1};
  // By the mirror's table index, and whether it is context.
  std::map<std::pair<uint32_t, bool>, Table*> tables_;
  // By table index: the size and the last stamp of each that is idle.
  std::vector<std::optional<std::pair<uint32_t, uint64_t>>> idle_tables_;
  // By table index, and then by whether the player owns them.
  std::vector<std::array<const GhostBinding*, 2>> bindings_;

  // During a step.
  std::vector<PredictedEvent>* events_ = nullptr;
  std::vector<Status> failures_;
  // Reused.
  std::vector<Lane> lanes_;
  std::vector<Lane> items_;
};

}  // namespace tactus::internal
