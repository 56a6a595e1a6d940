// The same, through the game's own command.

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::HasSubstr;

class NamesakeCommandTest : public ServerTest {
 protected:
  NamesakeCommandTest() {
    for (const std::string name : {"both.yaml", "builtins.yaml"})
      WriteFile(name, ReadFile(std::filesystem::absolute("tests/names/" + name)));
  }
};

TEST_F(NamesakeCommandTest, TakingTheBuiltinsNamesChangesNoneOfTheirResults) {
  const std::string stock = TactusJson("run builtins.yaml --ticks 90")["hash"].text();
  UseProgram("tests/names/namesakes");
  EXPECT_EQ(TactusJson("run builtins.yaml --ticks 90")["hash"].text(), stock);
}

TEST_F(NamesakeCommandTest, AShortNameAndAFullOneAreOneComponentOfAPrototype) {
  WriteFile("child.yaml", R"(
prototypes:
  - {type: entity, id: Parent, components: [{type: Seek, weight: 2}]}
  - {type: entity, id: Child, parent: Parent, components: [{type: tactus.Seek, range: 3}]}
)");
  const JsonValue seek = TactusJson("prototypes child.yaml")["Child"]["Seek"];
  EXPECT_EQ(seek["weight"].number(), 2);
  EXPECT_EQ(seek["range"].number(), 3);
}

TEST_F(NamesakeCommandTest, ADiffTellsAPrototypesNamesakesApart) {
  UseProgram("tests/names/namesakes");
  const auto save = [&](const std::string& name, const std::string& own, const std::string& builtin) {
    WriteFile(name + ".yaml", "prototypes: [{type: entity, id: E, components: [{type: Radius, value: " + own +
                                  "}, {type: tactus.Radius, value: " + builtin + "}]}]");
    TactusJson("run " + name + ".yaml --ticks 1 --save " + name);
  };
  save("a", "1", "2");
  save("b", "3", "4");
  const std::string differences = Tactus("diff a b --json").out;
  EXPECT_THAT(differences, HasSubstr(R"("component":"Radius","field":"value","left":"1","right":"3")"));
  EXPECT_THAT(differences,
              HasSubstr(R"("component":"tactus.Radius","field":"value","left":"2","right":"4")"));
}

TEST_F(NamesakeCommandTest, PrototypesAndTheApiShowBothAndARestartKeepsThem) {
  UseProgram("tests/names/namesakes");
  const JsonValue prototype = TactusJson("prototypes both.yaml")["Runner"];
  EXPECT_EQ(prototype["Radius"]["value"].number(), 7);
  EXPECT_EQ(prototype["tactus.Radius"]["value"].number(), 0.25);

  ASSERT_NO_FATAL_FAILURE(StartServer());
  CallJson("world create w both.yaml --paused");
  CallJson("entity update w 1 tactus.Radius.value=0.5 Radius.value=9");
  CallJson("world step w 3");
  server_->Signal(SIGKILL);
  server_->Finish();
  ASSERT_NO_FATAL_FAILURE(StartServer());

  const JsonValue components = CallJson("entity get w 1")["components"];
  EXPECT_EQ(components["Radius"]["value"].number(), 9);
  EXPECT_EQ(components["tactus.Radius"]["value"].number(), 0.5);
  EXPECT_EQ(components["Sight"]["glances"].integer(), 3);
  EXPECT_THAT(Call("entity list w"), Prints(HasSubstr("[2, 3, 0]")));
  EXPECT_THAT(Call("watch w --count 1 --json"), Prints(HasSubstr(R"("tactus.Radius":{"value":0.5})")));
}

}  // namespace
}  // namespace tactus::e2e
