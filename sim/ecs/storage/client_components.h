#pragma once

#include <cstddef>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Client-only components, found by their entity's slot. They stay out of the tables because moving
// an entity to another table would change the order in which shared systems see it.
class ClientComponents {
 public:
  // A component and its enabled flag. Both are null if it is absent.
  struct Cell {
    std::byte* data = nullptr;
    std::byte* enabled = nullptr;
  };

  bool empty() const { return pools_.empty(); }

  Cell Find(const RecordType& type, Entity entity) const;
  // The component is enabled, and not initialised.
  void Add(const RecordType& type, Entity entity);
  void Remove(const RecordType& type, Entity entity);
  void RemoveAll(Entity entity);

  // Calls fn(type) for each of an entity's components.
  template <class Fn>
  void ForEach(Entity entity, Fn fn) const {
    for (const Pool& pool : pools_) {
      if (Find(*pool.type, entity).data != nullptr) fn(*pool.type);
    }
  }

 private:
  struct Pool {
    const RecordType* type;
    // Each is empty, or has a run of slots: their present flags, enabled flags and components.
    std::vector<std::vector<std::byte>> pages;
  };

  std::vector<Pool> pools_;
};

}  // namespace tactus::internal
