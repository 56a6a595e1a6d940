// Three builds of one game, of which the variable BUILD chooses one: "first"; "careless", which adds one
// field and drops another; and "careful", which does the same with a migration.

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "sim/ecs/migrations.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

struct FirstGem {
  int64_t shine = 0;
  int64_t weight = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Gem", Field("shine", &FirstGem::shine), Field("weight", &FirstGem::weight));
  }
};

struct Gem {
  int64_t facets = 8;
  int64_t shine = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Gem", Field("facets", &Gem::facets), Field("shine", &Gem::shine));
  }
};

}  // namespace

void DefineGame(GameBuilder& game) {
  const char* chosen = std::getenv("BUILD");
  const std::string_view build = chosen == nullptr ? "first" : chosen;
  build == "first" ? game.SetName("mine", 1).Add<FirstGem>() : game.SetName("mine", 2).Add<Gem>();
  if (build != "careful") return;
  game.Extension<Migrations>().To(2).DropField("Gem", "weight").ForEach("Gem", [](MigratingEntity& entity) {
    Gem gem = entity.Get<Gem>();
    gem.shine += entity.Old("Gem")["weight"].integer();
    entity.Set(gem);
  });
}

}  // namespace tactus
