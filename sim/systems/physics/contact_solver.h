#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/world_options.h"
#include "sim/systems/physics/solver_kernels.h"

namespace tactus::internal {

// Solves one tick's contacts in the order of a graph colouring. The colours follow from the order of the
// contacts alone, so the result is the same for any number of lanes and threads, and that of one pile does
// not depend on another.
class ContactSolver {
 public:
  // Colours the contacts, which must outlast the tick. `awake` is the number of dynamic slots. It adds slots
  // to `bodies`, and nothing else may after that.
  void Prepare(std::span<std::vector<SolverContact>> contacts, size_t awake, SolverBodies& bodies,
               const Substeps& substeps, Fixed hit_speed, const WorldOptions& options);

  void WarmStart() { Run(kernels_->warm_start); }
  void Solve() { Run(kernels_->solve); }
  void Relax() { Run(kernels_->relax); }
  // Gives each contact its results, and then makes the bodies bounce.
  void Finish();

 private:
  // Groups that share no body.
  struct Color {
    uint32_t first_group = 0;
    uint32_t group_count = 0;
    uint32_t contact_count = 0;
    // Whether its contacts are with what is not dynamic.
    bool firm = false;
    // For contacts that no colour was left for. Each has a group to itself.
    bool in_turn = false;
  };

  // Where a colour's next contact goes, counting the lanes of all groups.
  struct NextLane {
    uint32_t lane;
    uint32_t stride;
  };

  void Paint(std::span<std::vector<SolverContact>> contacts, size_t awake);
  void FillGroups(std::span<std::vector<SolverContact>> contacts, SolverBodies& bodies);
  void Run(SolverKernels::Pass pass);

  const SolverKernels* kernels_ = nullptr;
  Executor* executor_ = nullptr;
  // For contacts between dynamic bodies, and for firm ones.
  std::array<SolverStep, 2> steps_;
  // By slot: a bit for each colour that it has, and how many firm contacts.
  std::vector<uint64_t> used_;
  std::vector<uint8_t> firm_counts_;
  std::vector<Color> colors_;
  std::array<NextLane, 128> next_lanes_;
  size_t group_count_ = 0;
  // It only grows, since a group is costly to clear.
  std::vector<ContactGroup> groups_;
  // One for each colour, for the unused lanes of its last group.
  std::vector<SolverContact> idle_;
  bool bounces_ = false;
};

}  // namespace tactus::internal
