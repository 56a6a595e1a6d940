#include "tests/e2e/json_value.h"

#include "google/protobuf/json/json.h"
#include "google/protobuf/struct.pb.h"
#include "gtest/gtest.h"

namespace tactus::e2e {

JsonValue JsonValue::Parse(std::string_view text) {
  auto value = std::make_shared<Value>();
  EXPECT_TRUE(google::protobuf::json::JsonStringToMessage(text, value.get()).ok()) << "not JSON: " << text;
  return JsonValue(std::move(value));
}

bool JsonValue::Has(const std::string& key) const { return value_->struct_value().fields().contains(key); }

JsonValue JsonValue::operator[](const std::string& key) const {
  EXPECT_TRUE(Has(key)) << "no " << key << " in " << value_->ShortDebugString();
  return Part(Has(key) ? value_->struct_value().fields().at(key) : Value::default_instance());
}

JsonValue JsonValue::operator[](int index) const {
  const bool has_item = index < value_->list_value().values_size();
  EXPECT_TRUE(has_item) << "no item " << index << " in " << value_->ShortDebugString();
  return Part(has_item ? value_->list_value().values(index) : Value::default_instance());
}

std::vector<JsonValue> JsonValue::items() const {
  EXPECT_EQ(value_->kind_case(), Value::kListValue);
  std::vector<JsonValue> items;
  for (const Value& item : value_->list_value().values()) items.push_back(Part(item));
  return items;
}

bool JsonValue::boolean() const {
  EXPECT_EQ(value_->kind_case(), Value::kBoolValue);
  return value_->bool_value();
}

double JsonValue::number() const {
  EXPECT_EQ(value_->kind_case(), Value::kNumberValue);
  return value_->number_value();
}

std::string JsonValue::text() const {
  EXPECT_EQ(value_->kind_case(), Value::kStringValue);
  return value_->string_value();
}

std::vector<double> JsonValue::numbers() const {
  std::vector<double> numbers;
  for (const JsonValue& item : items()) numbers.push_back(item.number());
  return numbers;
}

std::vector<std::string> JsonValue::Texts(const std::string& key) const {
  std::vector<std::string> texts;
  for (const JsonValue& item : items()) texts.push_back(item[key].text());
  return texts;
}

std::vector<int64_t> JsonValue::Integers(const std::string& key) const {
  std::vector<int64_t> integers;
  for (const JsonValue& item : items()) integers.push_back(item[key].integer());
  return integers;
}

}  // namespace tactus::e2e
