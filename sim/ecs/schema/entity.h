#pragma once

#include <compare>
#include <cstdint>

#include "sim/domains/domain.h"

namespace tactus {

// A player, as the game's own back end numbers them. Never negative.
using PlayerId = int64_t;

// As the game numbers them. Never negative.
using TeamId = int64_t;

// A reference to an entity. An id is never reused: a slot's next entity has the next generation.
// Ids are below 2^53, so they survive JSON and JavaScript. The default one is never alive.
class Entity {
 public:
  static constexpr uint32_t kMaxGeneration = (1u << 21) - 1;

  constexpr Entity() = default;
  constexpr Entity(Domain domain, uint32_t slot, uint32_t generation)
      : id_(uint64_t{generation} << 32 | static_cast<uint64_t>(domain) << kDomainShift | slot) {}

  static constexpr Entity FromId(uint64_t id) {
    Entity entity;
    entity.id_ = id;
    return entity;
  }

  constexpr uint64_t id() const { return id_; }
  constexpr Domain domain() const { return static_cast<Domain>(id_ >> kDomainShift & 3); }
  constexpr uint32_t slot() const { return static_cast<uint32_t>(id_) & ((1u << kDomainShift) - 1); }
  constexpr uint32_t generation() const { return static_cast<uint32_t>(id_ >> 32); }

  friend constexpr auto operator<=>(Entity, Entity) = default;

 private:
  static constexpr int kDomainShift = 30;

  uint64_t id_ = 0;
};

}  // namespace tactus
