// A game's own record wins over a built-in of the same name.

#include "sim/ecs/frame_codec.h"
#include "sim/ecs/migrations.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

// The two of each pair have the same fields, so that nothing but the name can tell them apart.
template <bool kIsBuiltin>
struct Material {
  int64_t grip = 0;

  static constexpr auto Spec() {
    return PrototypeSpec(kIsBuiltin ? "tactus.Material" : "Material", Field<&Material::grip>());
  }
};
template <bool kIsBuiltin>
struct Armor {
  int64_t size = 0;
  ProtoId<Material<kIsBuiltin>> material{"Rubber"};

  static constexpr auto Spec() {
    return ComponentSpec(kIsBuiltin ? "tactus.Armor" : "Armor", Field<&Armor::size>(),
                         Field<&Armor::material>());
  }
};
using OwnArmor = Armor<false>;
using BuiltinArmor = Armor<true>;

class NamesTest : public ::testing::Test {
 protected:
  static constexpr EntityProtoId kKnight{"Knight"};

  template <bool... kIsBuiltin>
  static GameBuilder GameWith() {
    GameBuilder game;
    (game.Add<Armor<kIsBuiltin>, Material<kIsBuiltin>>(), ...);
    return game;
  }

  static std::shared_ptr<const Game> Built(const GameBuilder& game) { return *game.Build(); }

  // One knight, whose own armour has a size of 1, and whose built-in one a size of 2.
  template <bool... kIsBuiltin>
  static World KnightWith(const GameBuilder& game) {
    const auto content = Content::Create(
        Built(game), {},
        {{.id = "Knight",
          .components = {ToValue(Armor<kIsBuiltin>{1 + kIsBuiltin})..., ToValue(Position())}}},
        {{"Rubber", ToValue(Material<kIsBuiltin>{10 + kIsBuiltin})}...});
    EXPECT_TRUE(IsOk(content.status()));
    World world = *World::Create({*content});
    EXPECT_TRUE(IsOk(Apply(world, {SpawnCommand{kKnight}}).status));
    return world;
  }

  // The size of each armour of that kind, and the grip of its material.
  template <class T>
  static std::vector<int64_t> Armors(const WorldState& state) {
    std::vector<int64_t> values;
    WorldView(state).Each([&](const T& armor) {
      values.insert(values.end(), {armor.size, state.content().Find(armor.material)->grip});
    });
    return values;
  }
};

TEST_F(NamesTest, ABuiltinGoesByItsShortNameUntilTheGameTakesIt) {
  const auto plain = Built(GameWith<true>());
  EXPECT_EQ(plain->NameOf(TypeOf<BuiltinArmor>()), "Armor");
  EXPECT_EQ(plain->FindType("Armor"), &TypeOf<BuiltinArmor>());
  EXPECT_EQ(plain->FindType("tactus.Armor"), &TypeOf<BuiltinArmor>());

  for (const auto& game : {Built(GameWith<true, false>()), Built(GameWith<false, true>())}) {
    EXPECT_EQ(game->NameOf(TypeOf<OwnArmor>()), "Armor");
    EXPECT_EQ(game->NameOf(TypeOf<BuiltinArmor>()), "tactus.Armor");
    EXPECT_EQ(game->FindType("Armor"), &TypeOf<OwnArmor>());
    EXPECT_EQ(game->FindType("tactus.Armor"), &TypeOf<BuiltinArmor>());
  }
  EXPECT_EQ(Built(GameWith<false>())->FindType("tactus.Armor"), nullptr);
}

TEST_F(NamesTest, ANewBuiltinOfItsNameChangesNothingOfAGamesSaves) {
  const World before = KnightWith<false>(GameWith<false>());
  const std::string image = WriteImage(before.state());
  EXPECT_EQ(WriteImage(KnightWith<false>(GameWith<false, true>()).state()), image);

  const Result<WorldState> after = ReadImage(Built(GameWith<false, true>()), image);
  ASSERT_TRUE(IsOk(after.status()));
  EXPECT_EQ(after->Hash(), before.state().Hash());
  EXPECT_THAT(Armors<OwnArmor>(*after), ElementsAre(1, 10));
  EXPECT_THAT(Armors<BuiltinArmor>(*after), IsEmpty());
}

TEST_F(NamesTest, BothCanBeOnOneEntityThroughFramesAndSaves) {
  World world = KnightWith<false, true>(GameWith<true, false>());
  const Game& game = world.state().content().game();
  std::string bytes;
  WriteFrame(game,
             {.commands = {{SpawnCommand{.prototype = kKnight, .overrides = {ToPatch(BuiltinArmor{7})}}}}},
             bytes);
  ByteReader in(bytes);
  ASSERT_TRUE(IsOk(world.Step(*ReadFrame(game, in))));

  const World reloaded = Reloaded(world);
  EXPECT_EQ(reloaded.state().Hash(), world.state().Hash());
  EXPECT_THAT(Armors<OwnArmor>(reloaded.state()), ElementsAre(1, 10, 1, 10));
  EXPECT_THAT(Armors<BuiltinArmor>(reloaded.state()), ElementsAre(2, 11, 7, 11));
}

TEST_F(NamesTest, AGameThatTakesABuiltinsNameMigratesWhatItSavedUnderIt) {
  const std::string image = WriteImage(KnightWith<true>(GameWith<true>()).state());
  GameBuilder game = GameWith<true, false>();
  game.SetName("tactus", 2)
      .MigrateTo(2)
      .RenameRecord("Armor", "tactus.Armor")
      .RenameRecord("Material", "tactus.Material");
  const Result<WorldState> state = ReadImage(Built(game), image);
  ASSERT_TRUE(IsOk(state.status()));
  EXPECT_THAT(Armors<BuiltinArmor>(*state), ElementsAre(2, 11));
  EXPECT_THAT(Armors<OwnArmor>(*state), IsEmpty());
}

TEST_F(NamesTest, ASaveOfBothIsRefusedOnceTheGameHasDroppedItsOwn) {
  const std::string image = WriteImage(KnightWith<false, true>(GameWith<false, true>()).state());
  EXPECT_FALSE(ReadImage(Built(GameWith<true>()), image).ok());
  GameBuilder game = GameWith<true>();
  game.SetName("tactus", 2).MigrateTo(2).DropRecord("Armor").DropRecord("Material");
  const Result<WorldState> state = ReadImage(Built(game), image);
  ASSERT_TRUE(IsOk(state.status()));
  EXPECT_THAT(Armors<BuiltinArmor>(*state), ElementsAre(2, 11));
}

}  // namespace
}  // namespace tactus::test
