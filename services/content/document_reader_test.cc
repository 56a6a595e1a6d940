#include "absl/strings/str_replace.h"
#include "services/content/testing/loading.h"
#include "sim/math/random.h"

namespace tactus::sample {
namespace {

using std::string_literals::operator""s;

const char* const kClean =
    "- type: entity\n  id: E\n  name: é😀\n  components:\n  - type: Health\n    max: 7\n";

template <class Char>
std::string Bytes(std::basic_string_view<Char> text, bool big_endian) {
  std::string bytes;
  for (const Char unit : text) {
    for (size_t i = 0; i < sizeof(Char); ++i)
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Char) - 1 - i : i));
  }
  return bytes;
}

void ExpectSameAsClean(const std::string& text) {
  SCOPED_TRACE(text);
  const Scene scene = MustLoad(Files({text}));
  EXPECT_EQ(scene.content->Find(EntityProtoId("E"))->name, "é😀");
  EXPECT_EQ(ComponentOf<Health>(scene).max, 7);
}

TEST(SavedFiles, LineEndsMarksAndBlanksDoNotMatter) {
  for (const char* line_end :
       {"\n", "\r\n", "\r", "\r\r\n", " \t\n", "\n\t\n", "\t\t# Note\n", "\n\t# Café\n"}) {
    ExpectSameAsClean(absl::StrReplaceAll(kClean, {{"\n", line_end}}));
  }
  for (const char* start : {"\xef\xbb\xbf", "# One file\n\xef\xbb\xbf", "%YAML 1.2\n---\n",
                            "- {type: entity, id: A}\n---\n---\n"}) {
    ExpectSameAsClean(Concat(start, kClean));
  }
  ExpectSameAsClean(Concat(kClean, "\x1a"));
  ExpectSameAsClean(absl::StrReplaceAll(kClean, {{": ", ":\t"}}));
}

TEST(SavedFiles, WideEncodingsAreRead) {
  constexpr std::u16string_view kUtf16 =
      u"\ufeff- {type: entity, id: E, name: é😀, components: [{type: Health, max: 7}]}\r\n";
  constexpr std::u32string_view kUtf32 =
      U"\ufeff- {components: [{type: Health, max: 7}], type: entity, id: E, name: é😀}";
  for (const bool big_endian : {false, true}) {
    for (const size_t skipped : {0, 1}) {
      ExpectSameAsClean(Bytes(kUtf16.substr(skipped), big_endian));
      ExpectSameAsClean(Bytes(kUtf32.substr(skipped), big_endian));
    }
  }
}

TEST(SavedFiles, AnchorsAndMergeKeysAreExpanded) {
  const Scene scene = MustLoad(Files({R"(
- {type: entity, id: A, components: [&weak {type: Health, current: 1, max: &two 2}]}
- {type: entity, id: B, components: [&strong {type: Health, current: 8, max: 9}]}
- {type: entity, id: Copy, components: [*weak]}
- {type: entity, id: Mixed, components: [{current: *two, <<: [*strong, *weak]}]}
)"}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "Copy")), ToValue(Health{1, 2}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "Mixed")), ToValue(Health{2, 9}));
}

TEST(SavedFiles, OrdinaryYamlIsReadAsWritten) {
  const std::pair<const char*, const char*> cases[] = {
      {"Who goes there?", "Who goes there?"},
      {"http://a.example:80/#b", "http://a.example:80/#b"},
      {R"("Bee \U0001F41D")", "Bee 🐝"},
      {"'null'", "null"},
      {"!!str null", "null"},
      {"\n\ta\nb", "a b"},
      {"\"a\\\\\\\n bc\"", "a\\bc"},
      {"a ? b?c", "a ? b?c"},

  };
  for (const auto& [written, name] : cases) {
    const Scene scene =
        MustLoad(SceneText(Concat("prototypes: [{type: entity, id: A, name: ", written, "}]")));
    EXPECT_EQ(scene.content->entity_prototypes()[0].name, name);
  }
}

// libyaml takes the text in pieces, which must not show.
TEST(SavedFiles, LongOnesKeepTheirCharactersAndPlaces) {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += Concat("- {type: entity, id: P", i, ", name: é😀 €", i, "}\n");
  const Scene scene = MustLoad(Files({text}));
  for (int i = 0; i < 3000; ++i)
    ASSERT_EQ(scene.content->Find(EntityProtoId(Concat("P", i)))->name, Concat("é😀 €", i));
  EXPECT_THAT(Errors(Files({text + "- {type: entity, id: é, x: 1}"})), OneError("a.yml:3001:25: "));
}

TEST(SavedFiles, OtherBytesAreRefusedAtTheirLine) {
  const std::u16string lone_surrogate = u"\ufeffseed: 1\r\n# "s + char16_t{0xd83d} + u"x";
  for (const std::string& bytes : {"seed: 1\r\n# \xe9\r\n"s, "seed: 1\n# \xf0\x9f"s, "seed: 1\n# \0\n"s,
                                   Bytes<char16_t>(lone_surrogate, false)}) {
    EXPECT_THAT(Errors(SceneText(bytes)),
                OneError("s.yml:2:3: this is not UTF-8 or UTF-16 text; save the file as UTF-8"));
  }
  for (const char* only_a_mark : {"\xff\xfe", "\xfe\xff", "\xef\xbb\xbf"})
    EXPECT_THAT(Errors(SceneText(only_a_mark)), testing::IsEmpty());
}

TEST(JsonFiles, AreReadAsJsonWhateverTheirName) {
  const std::string text = R"(// Exported.
{
	"$schema": "scene.schema.json", /* Exact. */ "seed": 18446744073709551615,
	"prototypes": [{"type": "entity", "id": "A", "name": "Bee \ud83d\udc1d \/ // \"",},],
	"bounds": null
})";
  for (const char* path : {"s.json", "S.JSON", "s.yaml", "scene", ""}) {
    const Scene scene = MustLoad({.scene = {path, text}});
    EXPECT_EQ(scene.content->settings().seed, UINT64_MAX);
    EXPECT_EQ(scene.content->entity_prototypes()[0].name, "Bee 🐝 / // \"");
  }
  for (const char* empty : {"", "// Nothing yet.", "\xef\xbb\xbf{}"})
    EXPECT_THAT(Errors({.scene = {"s.json", empty}}), testing::IsEmpty());
}

TEST(JsonFiles, EachFaultNamesItsPlaceAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"{\"seed\": 1\n \"tick_rate\": 30}", "2:2: invalid JSON: missing a comma or '}'"},
      {"{\"spawn\": [\n", "2:1: invalid JSON: the file ends, but the bracket on line 1 is never closed"},
      {"{\"seed: 1,\n}", "1:11: invalid JSON: a quote on this line is never closed"},
      {"# Note\n{}", "1:1: invalid JSON: a comment starts with //"},
      {"{'seed': 1}", "1:2: invalid JSON: text needs double quotes"},
      {"{\"seed\":\u00a01}", "1:9: invalid JSON: this is a no-break space"},
      {"{} /* Note", "invalid JSON: a comment is never closed"},
      {R"({"seed": NaN})", "1:10: invalid JSON: expected a value, not 'NaN'"},
      {"{} {}", "1:4: invalid JSON: the document root must not be followed"},
      {R"({"game": "\ud83d"})", "invalid JSON: the surrogate pair"},
      {R"({"game": "a\u0000"})", "1:10: 'a\\x00' has an escape that text cannot hold"},
      {R"({"seed": 1, "seed": 2})", "1:13: duplicate key 'seed'; it is also at s.json:1:2"},
      {R"({/* é */ "seed": -1.5})", "1:18: scene.seed: "},
      {R"({"seed": "\"a\\"})", "1:10: scene.seed: "},
      {R"({"seed": true})", "1:10: scene.seed: "},
      {R"({"seed": null})", "1:10: scene.seed: "},
      {R"({"seed": []})", "1:10: scene.seed: "},
      {R"({"seed": {}})", "1:10: scene.seed: "},
  };
  for (const auto& [text, error] : cases)
    EXPECT_THAT(Errors({.scene = {"s.json", text}}), OneError(error)) << text;
}

TEST(SavedFiles, EscapesGiveUtf8) {
  const Scene scene = MustLoad(Files({R"(- {type: entity, id: E, name: "\xe9\_\u00e9"})"}));
  EXPECT_EQ(scene.content->entity_prototypes()[0].name, "é\u00a0é");
}

TEST(SavedFiles, ColumnsCountCharacters) {
  EXPECT_THAT(Errors(Files({"\xef\xbb\xbf- {type: entity, id: é😀, x: 1}\r\n"})), OneError("a.yml:1:26: "));
}

TEST(BrokenYaml, EachFaultNamesItsPlaceAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"seed: 1\nseed: 2", "2:1: duplicate key 'seed'; it is also at s.yml:1:1"},
      {"seed: \"1\ntick_rate: 30\n", "1:7: invalid YAML: this quote is never closed"},
      {"spawn: [1, 2\nseed: 1\n", "invalid YAML"},
      {"bounds: {min: [1, 2]\n", "1:9: invalid YAML: this bracket is never closed"},
      {"spawn:\n\t- prototype: A", "2:1: invalid YAML: this is indented with a tab"},
      {"seed: 1\n  tick_rate: 2", "2:12: invalid YAML: unexpected ':'"},
      {"game: a: b", "1:8: invalid YAML: unexpected ':'"},
      {"spawn:\n    - a: 1\n  - b: 1", "3:3: invalid YAML: this does not line up"},
      {"seed:\u00a01\ntick_rate: 30", "1:6: invalid YAML: this is a no-break space"},
      {"```yaml\nseed: 1", "1:1: invalid YAML: a value cannot start with this character"},
      {",", "1:1: invalid YAML: a value is missing here"},
      {"{seed: 1},", "1:10: invalid YAML: "},
      {"é: {name: ?x}", "1:11: invalid YAML: a value cannot start with this character"},
      {"bounds: {min:}", "1:13: invalid YAML: a space must follow this ':'"},
      {"seed: 1\ntick_rate:30\ngame: a", "2:1: invalid YAML: this key needs a ':'"},
      {"seed: 1\n# é\u0090", "2:4: invalid YAML: control characters are not allowed"},
      {"seed: *nothing", "1:7: this alias names no earlier anchor"},
      {"spawn: &a [*a]", "1:12: an alias cannot be inside the value that it names"},
      {"seed: 1\n\x04", "2:1: the control character '\\x04'"},
      {"prototypes: [{type: entity, id: \"a\\0\"}]", "has an escape that text cannot hold"},
      {"prototypes: [{type: entity, id: Caf\ufffd}]", "1:33: 'Caf\ufffd' has lost a character"},
      {"seed: !env SEED", "1:7: unknown tag '!env'"},
      {"<<: 1", "1:5: <<: must be a map or a list of maps"},
      {"[a]: 1", "1:1: a key cannot be a list or a map"},
      {"null: 1", "1:1: scene: unknown field 'null'"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Errors(SceneText(text)), OneError(error)) << text;
}

TEST(BrokenYaml, RandomEditsLoadOrGiveErrorsWithPlaces) {
  constexpr std::string_view kPunctuation = "[]{},:-?&*!|>'\"%#<~ \n\t\\a1";
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text = kClean;
    for (int edit = 0; edit <= round % 8; ++edit) {
      const size_t at = random.Below(text.size());
      const size_t erased = random.Below(2);
      text.replace(at, erased, 1, kPunctuation[random.Below(kPunctuation.size())]);
    }
    for (const std::string& error : Errors(Files({text}))) {
      ASSERT_THAT(error, testing::MatchesRegex("a\\.yml:[0-9]+:[0-9]+: .+")) << text;
    }
  }
}

}  // namespace
}  // namespace tactus::sample
