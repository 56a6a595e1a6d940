#include "sim/systems/spatial_index.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "sim/systems/test_world.h"

namespace tactus {
namespace {

std::vector<SpatialHit> ToVector(std::span<const SpatialHit> hits) { return {hits.begin(), hits.end()}; }

std::vector<SpatialHit> ScanWithin(const WorldEditor<>& edit, Vec3 center, Fixed reach, bool add_bodies) {
  std::vector<SpatialHit> hits;
  edit.Each([&](Entity entity, const Position& position, const Radius& radius) {
    if (WithinDistance(center, position.value, add_bodies ? reach + radius.value : reach)) {
      hits.push_back({entity, Distance(center, position.value)});
    }
  });
  std::ranges::sort(hits, std::less(),
                    [](const SpatialHit& hit) { return std::tuple(hit.distance, hit.entity); });
  return hits;
}

TEST(SpatialIndex, AgreesWithAScanForAnyCellSizeAndSpread) {
  Random random(5);
  for (const Fixed cell_size : {0.05_fx, 3_fx, 1000_fx}) {
    for (const bool outlier : {false, true}) {
      World world = MakeWorld({.dimensions = 3});
      const WorldEditor<> edit(world);
      const Box area{{-30, -30, -5}, {30, 30, 5}};
      for (int i = 0; i < 300; ++i) {
        const Vec3 at = random.Inside(area);
        edit.Spawn(Position{at}, Radius{random.Between(0, 2)});
      }
      if (outlier) edit.Spawn(Position{{Fixed::Max(), Fixed::Min(), 0}}, Radius());
      SpatialIndex<> index(cell_size);
      SpatialIndex<> one_cell(Fixed::Max());
      for (int i = 0; i < 60; ++i) {
        const Vec3 center = random.Inside(area) * 1.2_fx;
        const Vec3 end = random.Inside(area);
        const Fixed reach = random.Between(0, 15);
        const std::vector<SpatialHit> within = ScanWithin(edit, center, reach, false);
        ASSERT_EQ(ToVector(index.In(edit).Within(center, reach)), within);
        ASSERT_EQ(ToVector(index.In(edit).Overlapping(center, reach)), ScanWithin(edit, center, reach, true));
        ASSERT_EQ(index.In(edit).Nearest(center, reach),
                  within.empty() ? std::nullopt : std::optional(within[0]));
        ASSERT_EQ(index.In(edit).Nearest(center), ScanWithin(edit, center, 1000, false).at(0));
        ASSERT_EQ(ToVector(index.In(edit).Raycast(center, end)),
                  ToVector(one_cell.In(edit).Raycast(center, end)));
      }
    }
  }
}

TEST(SpatialIndex, BreaksTiesByIdAndHonoursFilters) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity east = edit.Spawn(Position{{5, 0, 0}}, Velocity());
  const Entity west = edit.Spawn(Position{{-5, 0, 0}}, Velocity());
  edit.Spawn(Position());
  SpatialIndex<With<Velocity>> movers;
  EXPECT_EQ(ToVector(movers.In(edit).Within({}, 5)), (std::vector<SpatialHit>{{east, 5}, {west, 5}}));
  EXPECT_EQ(movers.In(edit).Nearest({}, 100, [&](Entity entity) { return entity != east; }),
            (SpatialHit{west, 5}));
  EXPECT_TRUE(movers.In(edit).Within({}, -1).empty());
}

TEST(SpatialIndex, ARayReportsWhereItEntersEachBody) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity far = edit.Spawn(Position{{20, 3, 0}}, Radius{5});
  const Entity near = edit.Spawn(Position{{10, 0, 0}}, Radius{1});
  const Entity around_start = edit.Spawn(Position{{-1, 0, 0}}, Radius{2});
  edit.Spawn(Position{{-5, 0, 0}}, Radius{1});       // Behind.
  edit.Spawn(Position{{10, 1.1_fx, 0}}, Radius{1});  // Beside.
  edit.Spawn(Position{{32, 0, 0}}, Radius{1});       // Beyond.
  SpatialIndex<> index;
  EXPECT_EQ(ToVector(index.In(edit).Raycast({}, {30, 0, 0})),
            (std::vector<SpatialHit>{{around_start, 0}, {near, 9}, {far, 16}}));
  EXPECT_EQ(ToVector(index.In(edit).Raycast({}, {})), (std::vector<SpatialHit>{{around_start, 0}}));
}

TEST(SpatialIndex, IsRebuiltAfterAStepAndAfterARestore) {
  World world = MakeWorld({.tick_rate = 1, .dimensions = 2});
  const WorldEditor<> edit(world);
  SpatialIndex<> index;
  EXPECT_EQ(index.In(edit).Nearest({}), std::nullopt);
  edit.Spawn(Position{{1, 0, 0}}, Velocity{{1, 0, 0}});
  WorldState saved;
  world.Save(saved);
  RunTicks(world, 1);
  EXPECT_EQ(index.In(edit).Nearest({})->distance, 2);
  world.Restore(saved);
  EXPECT_EQ(index.In(edit).Nearest({})->distance, 1);
}

}  // namespace
}  // namespace tactus
