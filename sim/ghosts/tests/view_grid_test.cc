#include "sim/ghosts/server/view_grid.h"

#include <algorithm>
#include <vector>

#include "sim/ecs/table_view.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {
namespace {

class ViewGridTest : public ::testing::Test {
 protected:
  void Spawn(int count, const Box& box) {
    for (int i = 0; i < count; ++i) last_ = server_.edit().Spawn(kDot, Position{random_.Inside(box)});
  }
  internal::ViewGrid::Positions positions() const {
    const internal::Table& table = *internal::TableView(server_.world.state()).Locate(last_).table;
    return {table, table.ColumnOf(internal::TypeIndex<Position>())};
  }
  void ExpectExact(Vec3 center, Fixed radius) {
    std::vector<uint32_t> found, expected;
    grid_.FindNear(positions(), center, radius, found);
    std::ranges::sort(found);
    for (uint32_t row = 0; row < positions().table.size(); ++row) {
      if (WithinDistance(center, server_.edit().Position(positions().table.EntityAt(row)), radius))
        expected.push_back(row);
    }
    EXPECT_EQ(found, expected);
  }

  Server server_;
  Random random_;
  Entity last_;
  internal::ViewGrid grid_;
};

TEST_F(ViewGridTest, ItFindsWhatAScanFindsAsGhostsAndViewsMoveAndJump) {
  const Box box{{-200, -200, -20}, {200, 200, 20}};
  Spawn(100, box);
  Vec3 walker;
  for (int tick = 0; tick < 200 && !HasFailure(); ++tick) {
    Spawn(5, tick == 100 ? Box{{-1'000'000'000, 0, 0}, {0, 0, 1'000'000'000}} : box);
    server_.edit().Each(
        [&](Position& position) { position.value += random_.Inside({{-3, -3, 0}, {3, 3, 1}}); });
    grid_.Refresh(positions(), tick < 150 ? 30 : 0);
    walker += random_.Inside({{-2, -2, -2}, {2, 2, 2}});
    ExpectExact(walker, 30);
    if (tick % 5 == 0) ExpectExact(random_.Inside(box), random_.Between(0, 300));
  }
}

TEST_F(ViewGridTest, ItIsExactAtTheEndsOfTheRange) {
  const Vec3 low{Fixed::Min(), Fixed::Min(), Fixed::Min()}, high{Fixed::Max(), Fixed::Max(), Fixed::Max()};
  for (const Vec3 place : {low, Vec3(), high}) last_ = server_.edit().Spawn(kDot, Position{place});
  for (const Fixed typical : {Fixed(), Fixed::Max()}) {
    grid_ = {};
    for (const Vec3 center : {low, Vec3(), high}) {
      grid_.Refresh(positions(), typical);
      for (const Fixed radius : {Fixed(), Fixed(1), Fixed::Max()}) ExpectExact(center, radius);
    }
  }
}

TEST_F(ViewGridTest, ItSortsOnlyTheGhostsNearRecentViews) {
  Spawn(10'000, {{0, 0, 0}, {1000, 1000, 0}});
  for (int tick = 0; tick < 300; ++tick) {
    grid_.Refresh(positions(), 20);
    std::vector<uint32_t> rows;
    grid_.FindNear(positions(), {2 * tick, 500, 0}, 20, rows);
    if (tick > 0) {
      ASSERT_LT(grid_.sorted_count(), 100u) << tick;
    }
  }
}

}  // namespace
}  // namespace tactus::test
