// Rules that span fields or components, for the entities that files and calls describe.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus {

// The components that a prototype has, or that an entity would have after a spawn or an update.
class EntityValues {
 public:
  EntityValues(std::span<const RecordValue> components, int dimensions)
      : components_(components), dimensions_(dimensions) {}

  // The world's.
  int dimensions() const { return dimensions_; }

  bool Has(const RecordType& type) const { return FindValue(type) != nullptr; }
  template <class T>
  bool Has() const {
    return Has(TypeOf<T>());
  }
  template <class T>
  std::optional<T> Find() const {
    const RecordValue* value = FindValue(TypeOf<T>());
    return value == nullptr ? std::nullopt : std::optional(FromLanes<T>(value->lanes));
  }
  // A buffer's items; none if it lacks the buffer.
  template <class T>
  std::vector<T> Items() const {
    const RecordValue* value = FindValue(TypeOf<T>());
    std::vector<T> items(value == nullptr ? 0 : value->lanes.size() / TypeOf<T>().lane_count);
    if (!items.empty()) TypeOf<T>().unpack(value->lanes.data(), items.size(), items.data());
    return items;
  }

 private:
  const RecordValue* FindValue(const RecordType& type) const {
    const auto found = std::ranges::find(components_, &type, &RecordValue::type);
    return found == components_.end() ? nullptr : &*found;
  }

  std::span<const RecordValue> components_;
  int dimensions_;
};

namespace internal {

// As GameBuilder::AddEntityCheck was given it.
struct EntityCheck {
  Status (*check)(const EntityValues& entity);
  std::vector<const RecordType*> types;

  bool Concerns(const RecordType* type) const { return std::ranges::count(types, type) > 0; }
};

}  // namespace internal
}  // namespace tactus
