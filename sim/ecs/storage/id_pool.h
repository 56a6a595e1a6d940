#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/schema/entity.h"

namespace tactus::internal {

// Where an entity is, in eight bytes.
struct Slot {
  static constexpr uint32_t kNoTable = 0xffff;

  // Of the entity that is here, or that comes next.
  uint64_t generation : 21 = 0;
  uint64_t despawning : 1 = 0;
  uint64_t table : 16 = kNoTable;
  // In a free slot, the next free slot or 0.
  uint64_t row : 26 = 0;

  bool occupied() const { return table != kNoTable; }
};

// The ids of one domain. The slot freed last is used first, and one whose generations have run out
// is never used again. Slot 0 is never used.
class IdPool {
 public:
  static constexpr uint32_t kMaxSlots = 1u << 26;

  uint32_t live_count() const { return live_count_; }
  std::span<const Slot> slots() const { return slots_; }
  // 0 if there is none.
  uint32_t first_free() const { return first_free_; }

  // Null unless the entity is alive.
  const Slot* Find(Entity entity) const {
    if (entity.slot() >= slots_.size()) return nullptr;
    const Slot& slot = slots_[entity.slot()];
    return slot.generation == entity.generation() && slot.occupied() ? &slot : nullptr;
  }

  Entity Allocate(Domain domain, uint32_t table, uint32_t row, uint64_t stamp) {
    uint32_t index = first_free_;
    uint32_t generation = 0;
    if (index == 0) {
      index = static_cast<uint32_t>(slots_.size());
      slots_.push_back({.table = table, .row = row});
    } else {
      first_free_ = slots_[index].row;
      generation = slots_[index].generation;
      slots_[index] = {.generation = generation, .table = table, .row = row};
    }
    ++live_count_;
    stamp_ = stamp;
    return {domain, index, generation};
  }

  void Free(Entity entity, uint64_t stamp) {
    const bool retired = entity.generation() == Entity::kMaxGeneration;
    Edit(entity, stamp) = {.generation = entity.generation() + (retired ? 0 : 1),
                           .row = retired ? 0 : first_free_};
    if (!retired) first_free_ = entity.slot();
    --live_count_;
  }

  // The entity must be alive.
  Slot& Edit(Entity entity, uint64_t stamp) {
    stamp_ = stamp;
    return slots_[entity.slot()];
  }

  // For loading: `slots` has every generation and the free list, and Place fills in the living.
  void Reset(std::vector<Slot> slots, uint32_t first_free, uint64_t stamp) {
    slots_ = std::move(slots);
    first_free_ = first_free;
    live_count_ = 0;
    stamp_ = stamp;
  }
  // For a mirror, whose ids another world chooses: makes room to Place one whose slot is not occupied.
  // It drops the free list, which could hold that slot.
  void Claim(Entity entity, uint64_t stamp) {
    if (entity.slot() >= slots_.size()) slots_.resize(entity.slot() + size_t{1});
    first_free_ = 0;
    stamp_ = stamp;
  }
  void Place(Entity entity, uint32_t table, uint32_t row) {
    slots_[entity.slot()] = {.generation = entity.generation(), .table = table, .row = row};
    ++live_count_;
  }

  void CopyFrom(const IdPool& source) {
    if (stamp_ != source.stamp_) *this = source;
  }

 private:
  std::vector<Slot> slots_ = std::vector<Slot>(1);
  uint32_t first_free_ = 0;
  uint32_t live_count_ = 0;
  uint64_t stamp_ = 0;
};

}  // namespace tactus::internal
