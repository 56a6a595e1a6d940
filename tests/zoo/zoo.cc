#include "tests/zoo/zoo.h"

#include <array>
#include <cstdint>
#include <optional>

#include "examples/arena/arena.h"
#include "sim/ecs/system.h"
#include "sim/ecs/testing/records.h"
#include "sim/guests/guest_games.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

enum class Mood : uint8_t { kKeyword, kSpaced, kSame, kDigit, kEmpty };
constexpr auto EnumNames(Mood) { return std::array{"default", "so so", "so_so", "2d", "*/\"<"}; }

// It and its fields have the names of a type of the binding, of keywords, of members and of each other.
struct Awkward {
  int32_t keyword = 1;
  int32_t type_name = 2;
  int32_t member = 3;
  int32_t snake = 4;
  int32_t camel = 5;
  int32_t storage = 6;
  int32_t root = 7;
  Mood mood = Mood::kSame;

  static constexpr auto Spec() {
    using A = Awkward;
    return ComponentSpec("World", Field("class", &A::keyword), Field("world_component", &A::type_name),
                         Field("to_string", &A::member), Field("hit_points", &A::snake),
                         Field("hitPoints", &A::camel), Field("lanes", &A::storage),
                         Field("tactus", &A::root), Field("mood", &A::mood));
  }
};

// It takes the name of a built-in.
struct OwnRadius {
  int64_t value = 9;

  static constexpr auto Spec() { return ComponentSpec("Radius", Field("value", &OwnRadius::value)); }
};

// It takes the name of a namespace.
struct SystemTag {
  static constexpr auto Spec() { return ComponentSpec("System"); }
};

// Its defaults differ from those of its parts.
struct Chest {
  test::Loot prize = {.count = 5, .rare = true};
  std::optional<Fixed> weight = Fixed(2);
  std::optional<std::optional<int64_t>> twice;
  List<List<Text<8>, 2>, 2> labels;
  Text<8> motto = "héllo";

  static constexpr auto Spec() {
    return ComponentSpec("Chest", Field("prize", &Chest::prize), Field("weight", &Chest::weight),
                         Field("twice", &Chest::twice), Field("labels", &Chest::labels),
                         Field("motto", &Chest::motto));
  }
};

// The world answers with an Echoed event, unless `refuse` is set.
struct Echo {
  test::Everything all;
  Chest chest;
  bool refuse = false;

  static constexpr auto Spec() {
    return CommandSpec("Echo", Field("all", &Echo::all), Field("chest", &Echo::chest),
                       Field("refuse", &Echo::refuse));
  }
};

struct Echoed {
  test::Everything all;
  Chest chest;

  static constexpr auto Spec() {
    return EventSpec("Echoed", Field("all", &Echoed::all), Field("chest", &Echoed::chest));
  }
};

// The world answers with a Waved event. Neither has a field.
struct Wave {
  static constexpr auto Spec() { return CommandSpec("Wave"); }
};

struct Waved {
  static constexpr auto Spec() { return EventSpec("Waved"); }
};

class ZooSystem : public System<ZooSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Zoo"); }
  void Initialize() override {
    Subscribe<&ZooSystem::OnEcho>();
    Subscribe<&ZooSystem::OnWave>();
  }

 private:
  Status OnEcho(PlayerId /*player*/, const Echo& echo) {
    if (echo.refuse) return FailedPrecondition("as you wish");
    world().Notify(Echoed{echo.all, echo.chest});
    return {};
  }
  Status OnWave(PlayerId /*player*/, const Wave& /*wave*/) {
    world().Notify(Waved{});
    return {};
  }
};

}  // namespace

void DefineZoo(GameBuilder& game, uint32_t version) {
  game.SetName("zoo", version)
      .Add<test::Everything, test::Health, test::Shield, test::Hostile, test::Waypoint, test::Score,
           test::Weapon>()
      .Add<Awkward, OwnRadius, SystemTag, Chest, Echo, Echoed, Wave, Waved, ZooSystem>()
      .Extension<GuestGames>()
      .Add(BuildGame(arena::DefineArena));
}

}  // namespace tactus
