#include <cstring>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

struct Hinge {
  bool oiled = true;
  int32_t turns = 3;

  static constexpr auto Spec() { return PartSpec("Hinge", Field<&Hinge::oiled>(), Field<&Hinge::turns>()); }
};

// It has padding between its members, inside a part and at its end.
struct Door {
  bool open = true;
  Fixed width = 2;
  Hinge hinge;
  uint8_t knocks = 4;

  static constexpr auto Spec() {
    return ComponentSpec("Door", Field<&Door::open>(), Field<&Door::width>(), Field<&Door::hinge>(),
                         Field<&Door::knocks>());
  }
};

World WorldWithPaddingOf(int byte) {
  World world = MakeWorld<Door>();
  const WorldEditor<> editor(world);
  Door& door = editor.Edit<Door>(editor.Spawn(Door()));
  std::memset(static_cast<void*>(&door), byte, sizeof(door));
  door.open = true;
  door.width = 2;
  door.hinge.oiled = true;
  door.hinge.turns = 3;
  door.knocks = 4;
  return world;
}

TEST(Padding, ReachesNoHashOrImage) {
  const World clean = WorldWithPaddingOf(0);
  const World dirty = WorldWithPaddingOf(0xa5);
  EXPECT_EQ(dirty.state().Hash(), clean.state().Hash());
  EXPECT_EQ(WriteImage(dirty.state()), WriteImage(clean.state()));
}

TEST(Field, TakesItsMembersName) {
  std::vector<std::string> names;
  for (const FieldInfo& field : TypeOf<Door>().fields) names.push_back(field.name);
  EXPECT_THAT(names, ElementsAre("open", "width", "hinge", "knocks"));
}

}  // namespace
}  // namespace tactus::test
