#pragma once

#include <memory>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"
#include "sim/systems/character.h"

namespace tactus::builtin {

// Moves every entity that has a Character, from the lowest to the highest and then by id, and then raises
// their events. docs/characters.md has the rules.
class CharacterSystem : public System<CharacterSystem> {
 public:
  CharacterSystem();
  ~CharacterSystem() override;

  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Characters").InGroup(kPhysicsGroup).After("RigidBodies").Before("Attachment");
  }
  void Initialize() override;
  void Update() override;

 private:
  struct Scratch;

  void OnComponentShutdownEvent(Entity entity, const Character& character,
                                const ComponentShutdownEvent& event);

  void ListCharacters();
  void MoveCharacters();
  void ApplyEffects();

  // Made at the first character.
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace tactus::builtin
