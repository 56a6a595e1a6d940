// Each input is past a limit that docs/scenes.md states, or would take minutes if any step were quadratic.
#include "services/content/testing/loading.h"

namespace tactus::sample {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

template <class Fn>
std::string Each(int count, Fn part) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part(i);
  return text;
}

std::string Repeat(int count, std::string_view part) {
  return Each(count, [&](int) { return part; });
}

// An entity prototype.
std::string Line(int id, std::string_view rest = "") {
  return Concat("- {type: entity, id: P", id, ", ", rest, "}\n");
}

// P0 to P`length`, where each refers to the next.
std::string Chain(int length, std::string_view key) {
  return Each(length, [&](int i) { return Line(i, Concat(key, ": P", i + 1)); }) + Line(length);
}

TEST(Limits, AnAliasBombIsRefused) {
  const auto level = [](int i) {
    return Concat("a", i + 1, ": &a", i + 1, " [", Repeat(9, Concat("*a", i, ",")), "]\n");
  };
  EXPECT_THAT(Errors(SceneText("a0: &a0 [x]\n" + Each(30, level))),
              OneError("once aliases are expanded; the limit is 2000000"));
  EXPECT_THAT(
      Errors(SceneText(Concat("a: &a ", std::string(500'000, 'x'), "\nb: [", Repeat(200, "*a,"), "]"))),
      OneError("once aliases are expanded"));
}

TEST(Limits, DeepNestingIsRefusedEvenThroughAliases) {
  const auto level = [](int i) { return Concat("a", i + 1, ": &a", i + 1, " [*a", i, "]\n"); };
  for (const std::string& text :
       {Repeat(50'000, "["), Repeat(50'000, "- "), "a0: &a0 1\n" + Each(70, level)}) {
    EXPECT_THAT(Errors(SceneText(text)), OneError("nest too deep; the limit is 64"));
  }
}

TEST(Limits, OversizeInputIsRefused) {
  EXPECT_THAT(Errors(SceneText(std::string((8 << 20) + 1, '\n'))),
              OneError("s.yml:1:1: the file is too large; the limit is 8 MiB"));
  EXPECT_THAT(Errors({.included = std::vector<SourceFile>(20'001)}),
              OneError("too many files; the limit is 20000"));
  const std::string blanks = "[]" + std::string(7'500'000, ' ');
  EXPECT_THAT(Errors(Files(std::vector(5, blanks))),
              OneError("e.yml:1:1: the files are too large together; the limit is 32 MiB"));
}

TEST(Limits, JsonCanBeLargeButNotDeep) {
  const std::string walls = Repeat(80'000, R"({"prototype": "Wall", "at": [1, 2]},)");
  const Scene scene =
      MustLoad({.scene = {"scene", R"({"prototypes": [{"type": "entity", "id": "Wall"}], "spawn": [)" +
                                       walls + "]}"}});
  EXPECT_EQ(scene.spawns.size(), 80'000);
  EXPECT_THAT(Errors({.scene = {"s.json", std::string(9 << 20, ' ')}}), IsEmpty());
  EXPECT_THAT(Errors({.scene = {"s.json", Repeat(1'000'000, "[")}}),
              OneError("1:65: lists and maps nest too deep"));
}

TEST(Limits, LongYamlCostsNoMoreThanItsLength) {
  const std::string start = "prototypes:\n- type: entity\n  id: A\n  description: ";
  for (const std::string& value :
       {"|\n   x" + Repeat(1'000'000, "\n") + "   y", "!type:" + Repeat(500'000, "%41") + " x",
        "[" + Repeat(200'000, "abcdefghi,") + "]"}) {
    EXPECT_THAT(Errors(SceneText(start + value)), IsEmpty());
  }
}

TEST(Limits, TagDirectivesAreFew) {
  const auto directive = [](int i) { return Concat("%TAG !t", i, "! x\n"); };
  EXPECT_THAT(Errors(SceneText(Each(100, directive) + "---")), IsEmpty());
  EXPECT_THAT(Errors(SceneText(Each(50'000, directive) + "---")), OneError("too many %TAG lines"));
}

TEST(Limits, PartialsCannotCopyWithoutBound) {
  const std::string original = Line(0, "children: [" + Repeat(50'000, "A,") + "]");
  for (const std::string& partials :
       {Repeat(50'000, "- {type: !PartialOnly entity, id: P0, children: [A]}\n"),
        Line(0, "children: [" + Repeat(50'000, "!Remove B,") + "]")}) {
    EXPECT_THAT(Errors(Files({original, partials})), OneError("too many values"));
  }
}

TEST(Limits, AChainOfParentsHasALength) {
  EXPECT_THAT(Errors(Files({Chain(256, "parent")})), IsEmpty());
  EXPECT_THAT(Errors(Files({Chain(257, "parent")})),
              OneError("a.yml:1:34: the chain of parents is too long; the limit is 256"));
  EXPECT_THAT(Errors(Files({Chain(30'000, "parent")})), OneError("the chain of parents is too long"));
}

TEST(Limits, ALongCycleIsNamedInPart) {
  const auto link = [](int i) { return Line(i, Concat("parent: P", (i + 1) % 100)); };
  EXPECT_THAT(Errors(Files({Each(100, link)})), OneError("'P11' -> (88 more) -> 'P0'"));
}

TEST(Limits, StackedDiamondsAreResolvedOnceEach) {
  const auto level = [](int i) {
    return Line(i, Concat("parent: [P", i / 2 * 2 + 2, ", P", i / 2 * 2 + 3, "]"));
  };
  const Scene scene =
      MustLoad(Files({Each(400, level) + Line(400) + Line(401, "components: [{type: Health, max: 7}]")}));
  EXPECT_EQ(ComponentOf<Health>(scene, "P0").max, 7);
}

TEST(Limits, WhatIsInheritedIsBounded) {
  EXPECT_THAT(Errors(Files({Line(0) + Line(1, "parent: [" + Repeat(65, "P0,") + "]")})),
              OneError("too many parents; the limit is 64"));
  const std::string base =
      Line(-1, "components: [{type: Route, items: [" + Repeat(10'000, "[1, 2],") + "]}]");
  EXPECT_THAT(Errors(Files({base + Each(200, [](int i) { return Line(i, "parent: P-1"); })})),
              OneError("inherit too many values; the limit is 4000000"));
}

TEST(Limits, ConvertedDataIsBounded) {
  const std::string book = Line(0, "components: [{type: Book, items: [" + Repeat(10'000, "{},") + "]}]");
  EXPECT_THAT(Errors(Files({book}, "spawn:\n" + Repeat(20, "- prototype: P0\n"))),
              OneError("too much data; the limit is 128 MiB"));
  EXPECT_THAT(Errors(WithComponent("{type: Book, items: [" + Repeat(65'537, "{},") + "]}")),
              OneError("at most 65536 items"));
}

TEST(Limits, AFamilyHasASizeAndADepth) {
  EXPECT_THAT(Errors(Files({Chain(16, "children")})), IsEmpty());
  EXPECT_THAT(Errors(Files({Chain(17, "children")})),
              OneError("a.yml:1:36: children: they nest too deep; the limit is 16"));
  const auto pair = [](int i) { return Line(i, Concat("children: [P", i + 1, ", P", i + 1, "]")); };
  EXPECT_THAT(Errors(Files({Each(12, pair) + Line(12)})), OneError("too many entities; the limit is 4096"));
}

TEST(Limits, VariantsCannotMultiplyWithoutBound) {
  const std::string ids = Each(5'000, [](int i) { return Concat("V", i, ","); });
  EXPECT_THAT(Errors(Files({"- {type: entity, id: !type:CreateVariants {values: [" + ids + "]}}"})),
              OneError("too many values"));
}

TEST(Limits, ErrorsAreCappedAndSuggestionsStayCheap) {
  const std::string stem(120, 'x');
  const auto orphan = [&](int i) {
    return Concat("- {type: entity, id: ", stem, i, ", parent: y", stem, i, "}\n");
  };
  const std::vector<std::string> errors = Errors(Files({Each(5'000, orphan)}));
  ASSERT_EQ(errors.size(), 101);
  EXPECT_THAT(errors[0], HasSubstr("did you mean"));
  EXPECT_EQ(errors.back(), "there are more errors; only 100 are shown");
}

}  // namespace
}  // namespace tactus::sample
