#include "services/cli/message_json.h"

#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "services/cli/value_text.h"
#include "tactus/v1/marker_service.pb.h"

namespace tactus::cli {
namespace {

using ::testing::HasSubstr;

template <class Message>
std::string JsonOf(std::string_view text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return JsonLine(ToJson(message));
}

// A ghost prints only what is set.
std::string JsonOfChanges(const std::vector<std::string>& changes) {
  absl::StatusOr<Components> components = ParseChanges(changes);
  if (!components.ok()) return std::string(components.status().message());
  v1::Ghost ghost;
  ghost.mutable_components()->swap(*components);
  return JsonLine(ToJson(ghost));
}

TEST(MessageJson, PrintsIntegersAsNumbersAndZerosToo) {
  EXPECT_EQ(
      JsonOf<v1::Save>(
          "name: 'worlds/w/saves/s' tick: 9007199254740991 hash: '00ab' create_time {seconds: 60}"),
      R"({"id":"s","name":"worlds/w/saves/s","create_time":"1970-01-01T00:01:00Z","epoch":0,"frame":0,)"
      R"("tick":9007199254740991,"hash":"00ab","entities":0,"paused":false,"size_bytes":0,"of_deleted_world":false})");
}

TEST(MessageJson, PrintsIntegersThatJavaScriptWouldRoundAsText) {
  EXPECT_THAT(JsonOf<v1::Marker>("id: 9007199254740992 player: 76561198000000001"),
              HasSubstr(R"({"id":"9007199254740992","player":"76561198000000001",)"));
  EXPECT_EQ(JsonLine({-9007199254740991, -9007199254740992, INT64_MIN, UINT64_MAX}),
            R"([-9007199254740991,"-9007199254740992","-9223372036854775808","18446744073709551615"])");
}

TEST(Changes, KeepEveryDigitOfALongNumber) {
  EXPECT_EQ(
      JsonOfChanges({R"(Ids=[76561198000000001,-9007199254740993,12,"a\"1234567890123456",true])"}),
      R"({"components":{"Ids":["76561198000000001","-9007199254740993",12,"a\"1234567890123456",true]}})");
}

TEST(MessageJson, PrintsEnumsAsWordsAndVectorsAsLists) {
  EXPECT_THAT(
      JsonOf<v1::Marker>("id: 3 kind: KIND_FOLLOWED position {x: 0.5 y: 4294967296000}"),
      HasSubstr(R"({"id":3,"player":0,"kind":"followed","target":0,"position":[0.5,4294967296000,0],)"));
}

TEST(Changes, BecomeFieldsItemsAndSwitches) {
  EXPECT_EQ(JsonOfChanges({"Tag", "Seek.weight=0.1", "Seek.target=[1,2]", "Label.text=a=b.c",
                           "Home.nest=null", R"(Path=[{"to":1}])", "Shield=off"}),
            R"({"components":{"Home":{"nest":null},"Label":{"text":"a=b.c"},"Path":[{"to":1}],)"
            R"("Seek":{"target":[1,2],"weight":"0.1"},"Shield":{},"Tag":{}},"enabled":{"Shield":false}})");
}

TEST(Changes, AreRefusedWhenMalformed) {
  for (const char* change : {"Seek.weight", "Seek=4", "Seek.=4"}) {
    EXPECT_THAT(JsonOfChanges({change}), HasSubstr("a change looks like Component.field=VALUE")) << change;
  }
  EXPECT_EQ(JsonOfChanges({"Seek.target=[1,"}), "the value of 'Seek.target' is not JSON: '[1,'");
}

TEST(ValueText, GivesBackTheDecimalsThatWereTyped) {
  EXPECT_EQ(ToText(*ParseVector("--at", "0.4,-1e3")), "[0.4, -1000, 0]");
  EXPECT_EQ(ToText(ParseBox("--area", "-1,-2,-3:4,5,6.1")->max()), "[4, 5, 6.1]");
  EXPECT_THAT(ParseVector("--at", "1").status().message(), HasSubstr("--at takes X,Y or X,Y,Z"));
  EXPECT_THAT(ParseBox("--area", "1,2:3,x").status().message(), HasSubstr("is not a number"));
}

}  // namespace
}  // namespace tactus::cli
