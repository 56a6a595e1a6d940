// A game whose systems each have a text, by which a test finds their code in a binary.
#include <cstdio>

#include "sim/tactus.h"

namespace tactus::secret {

class RulesSystem : public System<RulesSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Rules"); }
  void Update() override { std::puts("what every peer runs"); }
};

class RefereeSystem : public System<RefereeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee").ServerOnly(); }
  void Update() override { std::puts("what only the server runs"); }
};

}  // namespace tactus::secret

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("secret", 1);
  game.Add<secret::RulesSystem, secret::RefereeSystem>();
}
