// A game that desyncs, for `synctest` to find.

#include <cstdint>

#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

class DriftSystem : public System<DriftSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Drift"); }

  void Update() override {
    static int64_t calls = 0;
    if (world().tick() < 5) return;
    ++calls;
    world().Each([](Position& position) { position.value.y = Fixed::Ratio(calls, 2); });
  }
};

}  // namespace

void DefineGame(GameBuilder& game) { game.SetName("broken", 1).Add<DriftSystem>(); }

}  // namespace tactus
