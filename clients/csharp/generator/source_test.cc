// tests/csharp compiles and runs generated code. These cases need no .NET.
#include "clients/csharp/generator/source.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "clients/csharp/generator/names.h"
#include "sim/ecs/components.h"
#include "sim/ecs/testing/records.h"

namespace tactus::csharp {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct OwnPosition {
  int32_t position = 7;

  static constexpr auto Spec() { return ComponentSpec("Position", Field<&OwnPosition::position>()); }
};

struct WorldEvent {
  static constexpr auto Spec() { return EventSpec("World"); }
};

struct WeaponComponent {
  test::Team team = test::Team::kBlue;

  static constexpr auto Spec() { return ComponentSpec("Weapon", Field<&WeaponComponent::team>()); }
};

template <class... Records>
std::string SourceOf() {
  const auto game = GameBuilder().SetName("my-game", 1).Add<Records...>().Build();
  EXPECT_TRUE(game.ok()) << game.status().message();
  return game.ok() ? WriteSource(std::array{LinkedGame{game->get(), 42}}) : "";
}

TEST(CSharpNamesTest, AnyTextGivesAnIdentifier) {
  EXPECT_EQ(PascalCase("next_update"), "NextUpdate");
  EXPECT_EQ(PascalCase("tactus.Position"), "TactusPosition");
  EXPECT_EQ(PascalCase("__arglist"), "Arglist");
  EXPECT_EQ(PascalCase("2d"), "Value2d");
  EXPECT_EQ(PascalCase("é*/"), "Value");
  EXPECT_EQ(Literal("a\"\\\n"), R"("a\"\\?")");
}

TEST(CSharpNamesTest, ATakenNameGetsItsSuffixAndThenANumber) {
  Scope scope = Scope::ForMembers("Health");
  EXPECT_EQ(scope.Claim("Max", "Value"), "Max");
  EXPECT_EQ(scope.Claim("Health", "Value"), "HealthValue");
  EXPECT_EQ(scope.Claim("Health", "Value"), "HealthValue2");
  EXPECT_EQ(scope.Claim("ToString", "Value"), "ToStringValue");
}

TEST(CSharpSourceTest, ARecordCarriesItsDefaultsAndItsGamesFingerprint) {
  const std::string source = SourceOf<test::Health>();
  EXPECT_THAT(source, HasSubstr("namespace Tactus.Games.MyGame {"));
  EXPECT_THAT(source, HasSubstr("struct Health : global::Tactus.IComponent"));
  EXPECT_THAT(source, HasSubstr("readonly get => unchecked((long)(lanes[1] ^ 100L));"));
  EXPECT_THAT(source, HasSubstr(R"(new long[] { 100, 100, }, "Health", "my-game", 42UL)"));
}

TEST(CSharpSourceTest, TheGamesOwnNamesWinOverBuiltInsAndYieldToTheBinding) {
  const std::string source = SourceOf<OwnPosition, WorldEvent, test::Weapon, WeaponComponent>();
  EXPECT_THAT(source, HasSubstr("public int PositionValue {"));
  EXPECT_THAT(source, HasSubstr("struct TactusPosition : global::Tactus.IComponent"));
  EXPECT_THAT(source, HasSubstr("struct WorldEvent : global::Tactus.IEvent"));
  EXPECT_THAT(source, HasSubstr("struct Weapon : global::Tactus.IComponent"));
  EXPECT_THAT(source, HasSubstr("struct WeaponPrototype : global::Tactus.IPrototype"));
}

TEST(CSharpSourceTest, AServerOnlyComponentGetsNoStruct) {
  EXPECT_THAT(SourceOf<test::Secret>(), Not(HasSubstr("Secret")));
}

TEST(CSharpSourceTest, FieldsOfOneShapeShareAType) {
  const std::string source = SourceOf<test::Everything, test::Weapon, WeaponComponent>();
  EXPECT_THAT(source, HasSubstr("enum WeaponTeam {\n    Red,\n    Blue,\n    Green,\n"));
  EXPECT_THAT(source, Not(HasSubstr("EverythingTeam")));
  EXPECT_THAT(source, HasSubstr("public OptionalLootList2 Loot {"));
  EXPECT_THAT(source, HasSubstr("public Text11 Text {"));
}

}  // namespace
}  // namespace tactus::csharp
