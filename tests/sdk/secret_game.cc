// A game whose systems and records each have a text, by which a test finds them in a binary.
#include <cstdio>

#include "sim/tactus.h"

namespace tactus::secret {

struct Hoard {
  Text<24> hint = "HiddenPrototypeDefault";

  static constexpr auto Spec() { return PrototypeSpec("hoard", Field<&Hoard::hint>()).ServerOnly(); }
};

struct Chest {
  Text<24> label = "PublicDefault";
  int64_t worth = 0x0102030405060708;
  std::optional<ProtoId<Hoard>> hoard;

  static constexpr auto Spec() {
    return ComponentSpec("PublicChest", Field<&Chest::label>(), Field<&Chest::worth>(),
                         Field<&Chest::hoard>());
  }
};

struct Lock {
  Text<24> hidden_field = "HiddenComponentDefault";
  int64_t combination = 0x1122334455667788;

  static constexpr auto Spec() {
    return ComponentSpec("HiddenLock", Field<&Lock::hidden_field>(), Field<&Lock::combination>())
        .ServerOnly();
  }
};

struct Guess {
  int64_t number = 0;

  static constexpr auto Spec() { return BufferSpec("HiddenGuess", Field<&Guess::number>()).ServerOnly(); }
};

struct Odds {
  Text<24> note = "HiddenSingletonDefault";

  static constexpr auto Spec() { return SingletonSpec("HiddenOdds", Field<&Odds::note>()).ServerOnly(); }
};

// It makes the built-in of that name go by its full one, on clients too.
struct OwnRadius {
  int64_t reach = 0;

  static constexpr auto Spec() { return ComponentSpec("Radius", Field<&OwnRadius::reach>()).ServerOnly(); }
};

class RulesSystem : public System<RulesSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Rules"); }
  void Update() override {
    if (world().tick() < 0) std::puts("what every peer runs");
  }
};

class RefereeSystem : public System<RefereeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee").ServerOnly(); }
  void Update() override {
    world().Each([](Entity, const Lock& lock) {
      if (lock.combination == 0) std::puts("what only the server runs");
    });
  }
};

// Its code is in the module, and mentions a server-only record.
uint32_t HideOpened(WorldView world, const GhostViewer&, Entity ghost) {
  return world.Has<Lock>(ghost) ? 1 : 0;
}

}  // namespace tactus::secret

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("secret", 1);
  game.Add<secret::Hoard, secret::Chest, secret::Lock, secret::Guess, secret::Odds, secret::OwnRadius>();
  game.Add<secret::RulesSystem, secret::RefereeSystem>();
  game.SetRelevancyRule(secret::HideOpened);
}
