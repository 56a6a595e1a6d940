#include "clients/c/core/field_path.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "sim/tactus.h"

namespace tactus::capi {
namespace {

struct Stack {
  int32_t count = 7;
  Text<8> label;
  int32_t length = 0;

  static constexpr auto Spec() {
    return PartSpec("Stack", Field("count", &Stack::count), Field("label", &Stack::label),
                    Field("length", &Stack::length));
  }
};

struct Trade {
  List<Stack, 3> stacks;
  std::optional<Vec2> at;
  std::optional<Stack> gift;
  uint64_t price = 0;
  TimeSpan wait;

  static constexpr auto Spec() {
    return CommandSpec("Trade", Field("stacks", &Trade::stacks), Field("at", &Trade::at),
                       Field("gift", &Trade::gift), Field("price", &Trade::price),
                       Field("wait", &Trade::wait));
  }
};

class FieldPathTest : public ::testing::Test {
 protected:
  // The error's message, or "".
  std::string Set(std::string_view path, double number) {
    const Result<FieldPath> field = FieldPath::Parse(TypeOf<Trade>(), path);
    return (field.ok() ? field->SetNumber(number, lanes_) : field.status()).message();
  }
  double Get(std::string_view path) const {
    return *FieldPath::Parse(TypeOf<Trade>(), path)->GetNumber(lanes_);
  }
  Trade trade() const { return FromLanes<Trade>(lanes_); }

  std::vector<Lane> lanes_ = ToValue(Trade()).lanes;
};

TEST_F(FieldPathTest, SettingAFieldMakesThePartsOnItsWayPresent) {
  EXPECT_EQ(Set("stacks.1.count", 3), "");
  EXPECT_EQ(Set("at.y", -1.5), "");
  ASSERT_EQ(trade().stacks.size(), 2);
  EXPECT_EQ(trade().stacks[0].count, 7);
  EXPECT_EQ(trade().stacks[1].count, 3);
  EXPECT_EQ(trade().at, (Vec2{0, -1.5_fx}));
  EXPECT_EQ(Get("stacks.length"), 2);

  EXPECT_EQ(Set("stacks.length", 0), "");
  EXPECT_EQ(Set("at.length", 0), "");
  EXPECT_EQ(lanes_, ToValue(Trade()).lanes);
}

TEST_F(FieldPathTest, AFieldThatIsNamedLengthHidesThatOfItsOptional) {
  EXPECT_EQ(Set("gift.length", 5), "");
  EXPECT_EQ(trade().gift.value_or(Stack()).length, 5);
  EXPECT_EQ(Get("gift.#"), 1);
}

TEST_F(FieldPathTest, NumbersComeBackAsTheyWereSet) {
  for (const auto& [path, number] : {std::pair("price", 1.8e19), {"wait", 0.3}, {"stacks.0.count", -2.0}}) {
    EXPECT_EQ(Set(path, number), "");
    EXPECT_EQ(Get(path), number);
  }
  EXPECT_EQ(trade().wait, TimeSpan::Milliseconds(300));
}

TEST_F(FieldPathTest, AWrongPathOrValueNamesItsCauseAndChangesNothing) {
  EXPECT_EQ(Set("prise", 1), "'prise' has no field 'prise'; did you mean 'price'?");
  EXPECT_EQ(Set("stacks.3.count", 1), "'stacks.3.count' has a list of at most 3 items, with no item '3'");
  EXPECT_EQ(Set("stacks", 1), "'stacks' needs the number of an item, or 'length'");
  EXPECT_EQ(Set("stacks.0", 1), "'stacks.0' needs the name of a field");
  EXPECT_EQ(Set("stacks.0.label", 1), "'stacks.0.label' is text, and not a number");
  EXPECT_EQ(Set("stacks.2.count", 0.5), "'stacks.2.count' must be a whole number");
  EXPECT_EQ(Set("stacks.length", 4), "'stacks.length' must be from 0 to 3");
  EXPECT_EQ(Set("at", 1), "'at' is a vector: add its axis, such as '.x'");
  EXPECT_EQ(Set("at.z", 1), "'at.z' has a vector with no axis 'z'");
  EXPECT_EQ(Set("at.x", 1e30), "'at.x' is out of range");
  EXPECT_EQ(Set("price", -1), "'price' is out of range");
  EXPECT_EQ(Set("price.", 1), "'price.' has no field ''");
  EXPECT_EQ(lanes_, ToValue(Trade()).lanes);
}

}  // namespace
}  // namespace tactus::capi
