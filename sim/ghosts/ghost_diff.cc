#include "sim/ghosts/ghost_diff.h"

#include <algorithm>
#include <vector>

#include "sim/ecs/ghost.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus {
namespace {

using internal::Storage;
using Components = std::span<const RecordType* const>;

// Empty unless the entity is a ghost.
Components GhostComponents(const Storage* storage, Entity entity) {
  const internal::Table* table = storage == nullptr ? nullptr : storage->Locate(entity).table;
  if (table == nullptr || table->archetype().ColumnOf(TypeOf<Ghost>().index) == 0) return {};
  return table->archetype().key().components;
}

bool IsReplicated(const RecordType& type) { return type.options.side == Side::kShared; }

uint64_t ChangedFields(const RecordType& type, std::span<const Lane> before, std::span<const Lane> after) {
  if (std::ranges::equal(before, after)) return 0;
  if (type.is_buffer()) return Patch::kAllFields;
  uint64_t fields = 0;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (!std::ranges::equal(type.fields[i].In(before), type.fields[i].In(after))) fields |= uint64_t{1} << i;
  }
  return fields;
}

class Differ {
 public:
  Differ(const Storage* before, const Storage& after, GhostDiffSink& sink)
      : before_(before), after_(after), sink_(sink) {}

  void DiffIfGone(Entity entity) {
    if (!GhostComponents(before_, entity).empty() && GhostComponents(&after_, entity).empty())
      sink_.Despawn(entity);
  }

  void DiffIfGhost(Entity entity) {
    const Components now = GhostComponents(&after_, entity);
    if (now.empty()) return;
    const Components was = GhostComponents(before_, entity);
    bool begun = false;
    const auto begin = [&] {
      if (!begun) sink_.Begin(entity, was.empty());
      begun = true;
    };
    for (const RecordType* type : now) {
      if (!IsReplicated(*type)) continue;
      const ComponentChange change = Compare(entity, *type, std::ranges::find(was, type) != was.end());
      if (change.fields == 0 && !change.enabled) continue;
      begin();
      sink_.Change(change);
    }
    for (const RecordType* type : was) {
      if (!IsReplicated(*type) || std::ranges::find(now, type) != now.end()) continue;
      begin();
      sink_.Remove(*type);
    }
  }

 private:
  ComponentChange Compare(Entity entity, const RecordType& type, bool existed) {
    after_.ReadLanes(type, after_.Find(entity, type), new_lanes_);
    ComponentChange change{.type = &type, .lanes = new_lanes_, .fields = Patch::kAllFields};
    if (existed) {
      before_->ReadLanes(type, before_->Find(entity, type), old_lanes_);
      change.fields = ChangedFields(type, old_lanes_, new_lanes_);
    }
    if (type.options.enableable) {
      const bool enabled = after_.IsEnabled(entity, type);
      if (!existed || enabled != before_->IsEnabled(entity, type)) change.enabled = enabled;
    }
    return change;
  }

  const Storage* before_;
  const Storage& after_;
  GhostDiffSink& sink_;
  std::vector<Lane> old_lanes_;
  std::vector<Lane> new_lanes_;
};

}  // namespace

void DiffGhosts(const WorldState* before, const WorldState& after, GhostDiffSink& sink) {
  Differ differ(before == nullptr ? nullptr : &before->internal_data().storage, after.internal_data().storage,
                sink);
  for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
    if (before != nullptr) {
      before->ForEachEntity(domain, 0, [&](Entity entity) {
        differ.DiffIfGone(entity);
        return true;
      });
    }
    after.ForEachEntity(domain, 0, [&](Entity entity) {
      differ.DiffIfGhost(entity);
      return true;
    });
  }
}

}  // namespace tactus
