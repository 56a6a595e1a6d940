#pragma once

#include <span>
#include <type_traits>

#include "sim/ecs/game.h"
#include "sim/ecs/system_spec.h"
#include "sim/ecs/world_editor.h"

namespace tactus {

// The base of every system. Each world makes its own instance.
//
//   class RegenSystem : public System<RegenSystem> {
//    public:
//     static constexpr SystemSpec Spec() { return SystemSpec("Regen").Before("Movement"); }
//     void Initialize() override { Subscribe<&RegenSystem::OnHitEvent>(); }
//     void Update() override { world().Each([](Health& health) { ... }); }
//
//    private:
//     void OnHitEvent(Entity entity, Regen& regen, HitEvent& event);
//   };
//
// A shared system holds no state, since nothing would save or rewind it. A member may only be a cache
// that is rebuilt to the same result.
template <class Self>
class System : public internal::SystemBase {
 protected:
  WorldEditor<Self> world() const { return WorldEditor<Self>(core()); }

  // Call from Initialize. The method's signature says what it handles:
  //
  //   void (Entity, Component&, Event&)       an event raised at an entity that has the component
  //   void (Event&)                           a broadcast
  //   Status (PlayerId, const Command&)       a command; an error refuses it, and must leave the world
  //   unchanged
  //
  // Components and events may be const.
  template <auto kMethod>
  void Subscribe() {
    SubscribeAs<kMethod>(kMethod);
  }

 private:
  template <class Event>
  static constexpr void CheckEvent() {
    static_assert(std::is_lvalue_reference_v<Event>,
                  "an event is passed by reference: Event& or const Event&");
    static_assert(!internal::kIsClientOnly<Self> || std::is_const_v<std::remove_reference_t<Event>>,
                  "a client-only system must take events as const");
  }

  template <auto kMethod, class Component, class Event>
  void SubscribeAs(void (Self::*)(Entity, Component&, Event)) {
    CheckEvent<Event>();
    internal::CheckAccess<Self, Component>();
    internal::CheckNotBuffer<std::remove_const_t<Component>>();
    const auto handle = [](SystemBase& system, Entity target, void* cell, void* event) {
      (static_cast<Self&>(system).*kMethod)(target, *static_cast<Component*>(cell),
                                            *static_cast<std::remove_reference_t<Event>*>(event));
    };
    core().bus().Subscribe(
        internal::TypeIndex<std::remove_cvref_t<Event>>(),
        {this, &TypeOf<std::remove_const_t<Component>>(), handle, !std::is_const_v<Component>});
  }

  template <auto kMethod, class Event>
  void SubscribeAs(void (Self::*)(Event)) {
    CheckEvent<Event>();
    const auto handle = [](SystemBase& system, Entity, void*, void* event) {
      (static_cast<Self&>(system).*kMethod)(*static_cast<std::remove_reference_t<Event>*>(event));
    };
    core().bus().Subscribe(internal::TypeIndex<std::remove_cvref_t<Event>>(), {this, nullptr, handle, false});
  }

  template <auto kMethod, class Command>
  void SubscribeAs(Status (Self::*)(PlayerId, const Command&)) {
    static_assert(internal::kOptions<Command>.role == RecordRole::kCommand, "a command needs a CommandSpec");
    internal::CheckChangesSharedState<Self>();
    internal::CommandHandler& handler = core().bus().HandlerOf(TypeOf<Command>());
    if (handler.system != nullptr) world().Fail("two systems handle the command " + TypeOf<Command>().name);
    handler = {this, [](SystemBase& system, PlayerId player, std::span<const Lane> lanes) {
                 return (static_cast<Self&>(system).*kMethod)(player, FromLanes<Command>(lanes));
               }};
  }
};

}  // namespace tactus
