#include "sim/tactus.h"

namespace tactus::my_game {

class AgeSystem;

struct Age {
  int64_t ticks = 0;

  using Writers = WrittenBy<AgeSystem>;
  static constexpr auto Spec() { return ComponentSpec("Age", Field<&Age::ticks>()); }
};

class AgeSystem : public System<AgeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Age"); }
  void Update() override {
    world().Each([](Entity, Age& age) { ++age.ticks; });
  }
};

}  // namespace tactus::my_game

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("my-game", 1);
  game.Add<my_game::Age, my_game::AgeSystem>();
}
