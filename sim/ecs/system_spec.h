#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {

// The built-in groups of systems, in the order that they run.
inline constexpr std::string_view kInputGroup = "tactus.Input";      // Turns players' inputs into intent.
inline constexpr std::string_view kUpdateGroup = "tactus.Update";    // The default.
inline constexpr std::string_view kPhysicsGroup = "tactus.Physics";  // Steering and movement.
inline constexpr std::string_view kLateGroup = "tactus.Late";        // Reacts to the new positions.
inline constexpr std::string_view kPresentationGroup = "tactus.Presentation";  // What clients show.

// The name of a system or a group, and when it runs. Systems that no constraint orders run in order
// of name, so the order of registration never matters. Names must outlive the game: use literals.
struct SystemSpec {
  constexpr explicit SystemSpec(std::string_view system_name) : name(system_name) {}

  constexpr SystemSpec InGroup(std::string_view group_name) && {
    return group = group_name, std::move(*this);
  }
  // Each names a system or a whole group, and can be given several times. A short name means the game's own,
  // if it has one; in a built-in's spec it always means a built-in.
  constexpr SystemSpec After(std::string_view other) && { return after.push_back(other), std::move(*this); }
  constexpr SystemSpec Before(std::string_view other) && { return before.push_back(other), std::move(*this); }
  // It never runs on clients, so the game admits ghost clients only.
  constexpr SystemSpec ServerOnly() && { return side = Side::kServerOnly, std::move(*this); }
  // It runs on clients only, and can change nothing but client-only components.
  constexpr SystemSpec ClientOnly() && { return side = Side::kClientOnly, std::move(*this); }
  // It also runs in frames that do not advance time, to keep derived state in step with commands.
  constexpr SystemSpec AlsoWhilePaused() && { return also_while_paused = true, std::move(*this); }
  // Ghost clients leave it out when they predict: it gets no update or event there, though its methods can be
  // called. Mark a system that needs the whole world, or the world's random numbers.
  constexpr SystemSpec NotPredicted() && { return predicted = false, std::move(*this); }
  // It can query and spawn the entities of this isolated domain, and gets their events. It must not let them
  // affect the game.
  constexpr SystemSpec Manages(Domain domain) && { return managed_domain = domain, std::move(*this); }

  constexpr bool MayUse(Domain domain) const {
    return !IsIsolated(domain) || domain == managed_domain || side == Side::kClientOnly;
  }

  std::string_view name;
  // Empty for the default: kUpdateGroup for a system, and the top level for a group.
  std::string_view group;
  std::vector<std::string_view> after;
  std::vector<std::string_view> before;
  Side side = Side::kShared;
  Domain managed_domain = Domain::kGame;
  bool also_while_paused = false;
  bool predicted = true;
};

using GroupSpec = SystemSpec;

}  // namespace tactus
