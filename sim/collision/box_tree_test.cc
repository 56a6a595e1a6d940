#include "sim/collision/box_tree.h"

#include <algorithm>
#include <map>
#include <set>

#include "gtest/gtest.h"
#include "sim/math/random.h"

namespace tactus::collision {
namespace {

Box RandomBox(Random& random, Fixed origin, Fixed largest) {
  const Vec3 min = random.Inside({{origin, 0, 0}, {origin + 100, 100, 10}});
  return {min, min + random.Inside({{}, {largest, largest, largest}})};
}

// Whether the box touches `target` at any of many moments of its step, up to a fraction of it.
bool MeetsOnTheWay(const Box& box, Vec3 step, int32_t fraction, const Box& target) {
  for (int i = 0; i <= 64; ++i) {
    const Vec3 moved = Scaled(step, fraction / 64 * i);
    if (Touch({box.min + moved, box.max + moved}, target)) return true;
  }
  return false;
}

TEST(BoxTree, FindsWhatALoopDoesThroughAnyChanges) {
  // The last straddles the limit of the tree's own coordinates.
  for (const Fixed origin : {Fixed(0), Fixed(-1'000'000), Fixed(4'194'250)}) {
    Random random(1);
    BoxTree tree;
    std::map<uint32_t, Box> boxes;
    for (int round = 0; round < 1500; ++round) {
      const auto id = static_cast<uint32_t>(random.Below(200));
      const Box box = RandomBox(random, origin, 8);
      if (!boxes.contains(id)) {
        tree.Insert(id, boxes[id] = box);
      } else if (round % 3 == 0) {
        tree.Remove(id);
        boxes.erase(id);
      } else {
        tree.Move(id, boxes[id] = round % 3 == 1 ? box : Box{boxes[id].min, boxes[id].max + Vec3{1, 0, 0}});
      }
      ASSERT_EQ(tree.size(), boxes.size());
      if (round % 25 != 0) continue;

      const Box probe = RandomBox(random, origin, round % 2 == 0 ? 0 : 10);
      const Vec3 step = random.Inside({{-100, -100, -5}, {100, 100, 5}});
      std::multiset<uint32_t> touching, along;
      tree.ForEachTouching(probe, [&](uint32_t found) { touching.insert(found); });
      tree.ForEachAlong(probe, step, [&](uint32_t found) { return along.insert(found), kUnitOne / 2; });
      for (const auto& [each, its] : boxes) {
        ASSERT_LE(touching.count(each), 1u);
        ASSERT_TRUE(touching.contains(each) || !Touch(probe, its));
        ASSERT_TRUE(along.contains(each) || !MeetsOnTheWay(probe, step, kUnitOne / 2, its));
      }
      if (origin <= 0) {
        ASSERT_LT(along.size(), 10 + boxes.size() / 4);
      }
    }
  }
}

TEST(BoxTree, StaysShallowWhenItemsComeInOrder) {
  BoxTree tree;
  for (uint32_t id = 0; id < 20'000; ++id) tree.Insert(id, {{id, 0, 0}, {id + 0.5_fx, 1, 0}});
  std::vector<uint32_t> order;
  tree.ForEachAlong({{-1, 0, 0}, {-1, 0, 0}}, {30'000, 0, 0}, [&](uint32_t id) {
    order.push_back(id);
    return kUnitOne;
  });
  EXPECT_EQ(order.size(), 20'000u);
  EXPECT_LT(order.front(), 8u);
}

}  // namespace
}  // namespace tactus::collision
