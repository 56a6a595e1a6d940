#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

struct Subscription {
  SystemBase* system;
  // Null for a broadcast.
  const RecordType* component;
  // `cell` is the target's component.
  void (*handle)(SystemBase& system, Entity target, void* cell, void* event);
  bool writes_component;
};

struct CommandHandler {
  SystemBase* system = nullptr;
  Status (*handle)(SystemBase& system, PlayerId player, std::span<const Lane> lanes) = nullptr;
};

// One world's subscriptions, by TypeIndex. They are made as its systems start, in their order, and
// end with them.
class EventBus {
 public:
  void Subscribe(uint32_t event, const Subscription& subscription) {
    Grown(subscriptions_, event).push_back(subscription);
  }
  std::span<const Subscription> subscriptions(uint32_t event) const {
    return event < subscriptions_.size() ? std::span(subscriptions_[event]) : std::span<const Subscription>();
  }

  CommandHandler& HandlerOf(const RecordType& command) { return Grown(handlers_, command.index); }

 private:
  template <class T>
  static T& Grown(std::vector<T>& items, uint32_t index) {
    if (index >= items.size()) items.resize(index + 1);
    return items[index];
  }

  std::vector<std::vector<Subscription>> subscriptions_;
  std::vector<CommandHandler> handlers_;
};

}  // namespace tactus::internal
