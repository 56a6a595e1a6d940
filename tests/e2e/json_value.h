#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace google::protobuf {
class Value;
}

namespace tactus::e2e {

// Reads JSON strictly: bad syntax, a missing key or a value of another type fails the test.
class JsonValue {
 public:
  static JsonValue Parse(std::string_view text);

  bool Has(const std::string& key) const;
  JsonValue operator[](const std::string& key) const;
  JsonValue operator[](int index) const;
  std::vector<JsonValue> items() const;
  size_t size() const { return items().size(); }

  bool boolean() const;
  double number() const;
  int64_t integer() const { return static_cast<int64_t>(number()); }
  std::string text() const;
  // An array of numbers.
  std::vector<double> numbers() const;

  // The member `key` of each item of an array.
  std::vector<std::string> Texts(const std::string& key) const;
  std::vector<int64_t> Integers(const std::string& key) const;

 private:
  using Value = google::protobuf::Value;

  explicit JsonValue(std::shared_ptr<const Value> value) : value_(std::move(value)) {}
  JsonValue Part(const Value& part) const { return JsonValue({value_, &part}); }

  std::shared_ptr<const Value> value_;
};

}  // namespace tactus::e2e
