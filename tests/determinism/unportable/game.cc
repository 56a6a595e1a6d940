// A game with faults that only another compiler or processor shows. tools/cross must catch each.

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

enum class Fault : uint64_t { kNone, kTwoDraws, kSizeT, kHashMap };
constexpr auto EnumNames(Fault) { return std::array{"none", "two_draws", "size_t", "hash_map"}; }

struct Mixer {
  Fault fault = Fault::kNone;
  uint64_t value = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Mixer", Field("fault", &Mixer::fault), Field("value", &Mixer::value));
  }
};

uint64_t Mix(uint64_t a, uint64_t b) { return a * 31 + b; }

uint64_t Compute(Fault fault, Random& random) {
  if (fault == Fault::kTwoDraws) return Mix(random.NextU64(), random.NextU64());
  if (fault == Fault::kSizeT) return static_cast<size_t>(random.NextU64());
  if (fault == Fault::kNone) return random.NextU64();
  std::unordered_map<uint32_t, uint32_t> counts;
  for (int i = 0; i < 50; ++i) ++counts[static_cast<uint32_t>(random.Below(1000))];
  uint64_t mixed = 0;
  for (const auto& [key, count] : counts) mixed = Mix(mixed, key);
  return mixed;
}

class MixerSystem : public System<MixerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Mix"); }

  void Update() override {
    world().Each([&](Mixer& mixer) { mixer.value = Compute(mixer.fault, world().random()); });
  }
};

}  // namespace

void DefineGame(GameBuilder& game) { game.SetName("unportable", 1).Add<Mixer, MixerSystem>(); }

}  // namespace tactus
