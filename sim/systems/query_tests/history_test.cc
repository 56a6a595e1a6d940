// An index that has followed a world through anything must answer as a new one does.
#include <vector>

#include "sim/systems/query_tests/level.h"

namespace tactus::builtin {
namespace {

class Churn {
 public:
  Churn(int dimensions, uint64_t seed)
      : level(dimensions, nullptr, {.chunk_shift = 3}), random_(seed), flat_(dimensions == 2) {}

  // On a grid, so that many hits tie.
  Vec3 Place() {
    const Vec3 at = random_.Inside({{}, {20, 20, flat_ ? 0 : 4}});
    return {Floor(at.x), Floor(at.y), Floor(at.z)};
  }
  Collider Shape() {
    const Fixed size = random_.IntBetween(1, 3);
    const auto shape =
        std::array{ColliderShape::kCircle, ColliderShape::kBox, ColliderShape::kCapsule}[random_.Below(3)];
    return {.shape = shape,
            .radius = shape == ColliderShape::kBox ? 0 : size / 2,
            .size = {size, 2, flat_ ? 0 : 2}};
  }

  void Change() {
    std::vector<Entity> all;
    level.edit.Each<With<Position>, IncludePaused>([&](Entity entity) { all.push_back(entity); });
    const WorldEditor<> edit = level.edit;
    const Vec3 at = Place();
    const Collider shape = Shape();
    const Entity any = all.empty() ? Entity() : all[random_.Below(all.size())];
    switch (random_.Below(all.size() < 40 ? 4 : 14)) {
      case 0:
        level.Add(at, shape);
        break;
      case 1:
        level.Add(at, shape, Velocity{{3, 1, 0}}, Radius());
        break;
      case 2:
        edit.Spawn(Position{at}, Obstacle{.radius = 1});
        break;
      case 3:
        level.AddTiles(at, {"#.#=/", "##..#"});
        break;
      case 4:
      case 5:
      case 6:
        edit.Despawn(any);
        break;
      case 7:
        edit.Edit<Position>(any).value = at;
        break;
      case 8:
        edit.Add(any, Facing{random_.NextAngle()});
        break;
      case 9:
        edit.Add(any, shape);
        break;
      case 10:
        edit.Remove<Collider>(any);
        break;
      case 11:
        edit.Has<Velocity>(any) ? edit.Remove<Velocity>(any) : edit.Add(any, Velocity{{-2, 0, 0}});
        break;
      case 12:
        edit.IsPaused(any) ? edit.Unpause(any) : edit.Pause(any);
        break;
      default:
        if (edit.Has<ColliderTileRow>(any)) edit.EditItems<ColliderTileRow>(any).Append({Text<256>(".##")});
    }
  }

  void ExpectSameAnswers(const Colliders& used, const Colliders& fresh) {
    const Vec3 from = Place();
    const Vec3 to = Place();
    const QueryShape shape{Shape(), from, random_.NextAngle()};
    const auto first = [](const Colliders::Hits& hits) {
      return hits.empty() ? std::nullopt : std::optional(hits[0]);
    };
    ASSERT_EQ(used.RaycastAll(from, to), fresh.RaycastAll(from, to));
    ASSERT_EQ(used.Raycast(from, to), first(fresh.RaycastAll(from, to)));
    ASSERT_EQ(*used.Cast(shape, to - from), first(*fresh.CastAll(shape, to - from)));
    ASSERT_EQ(*used.Overlapping(shape), *fresh.Overlapping(shape));
    ASSERT_EQ(used.Closest(to), fresh.Closest(to));
    ASSERT_EQ(used.Overlapping({}, 1'000), fresh.Overlapping({}, 1'000));
  }

  Level level;

 private:
  Random random_;
  bool flat_;
};

TEST(ColliderHistory, ARewoundWorldAnswersAndMovesAsAReloadedOne) {
  for (const int dimensions : {2, 3}) {
    Churn churn(dimensions, 11);
    World& world = churn.level.world;
    Random random(5);
    std::array<WorldState, 3> saves;
    for (WorldState& save : saves) world.Save(save);
    for (int round = 0; round < 400 && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      for (uint64_t i = random.Below(8); i > 0; --i) churn.Change();
      if (random.Chance(0.3_fx)) world.Save(saves[random.Below(saves.size())]);
      if (random.Chance(0.15_fx)) world.Restore(saves[random.Below(saves.size())]);
      World reloaded = test::Reloaded(world);
      if (random.Chance(0.7_fx)) {
        test::RunTicks(world, 1);
        test::RunTicks(reloaded, 1);
        ASSERT_EQ(world.state().Hash(), reloaded.state().Hash());
      }
      ColliderCache cache;
      const Colliders fresh(WorldView(reloaded.state()), cache);
      if (random.Chance(0.7_fx)) churn.ExpectSameAnswers(Colliders(churn.level.edit), fresh);
      if (random.Chance(0.5_fx)) churn.ExpectSameAnswers(churn.level.colliders(), fresh);
    }
  }
}

}  // namespace
}  // namespace tactus::builtin
