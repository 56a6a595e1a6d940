#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "services/cli/escape.h"
#include "sim/base/text.h"

namespace tactus::cli {

// A JSON value on one line, held as its text. Keys stay in the order that they were set. An integer is a
// number, or from 2^53 on text, since JavaScript and jq would round it.
class Json {
 public:
  Json() = default;  // null
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto number) : text_(Concat(number)) {
    if (std::abs(static_cast<double>(number)) >= 0x1p53) text_ = JsonString(text_);
  }
  // The fewest digits that give it back, with no exponent. Null unless it is finite.
  Json(double number);
  template <std::convertible_to<std::string_view> Text>
  Json(const Text& text) : text_(JsonString(text)) {}

  static Json Array(std::initializer_list<Json> items = {});
  static Json Object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  // For an array, and for an object that lacks the key.
  void Add(const Json& item) { Insert({item.text_}); }
  void Set(std::string_view key, const Json& value) { Insert({JsonString(key), ":", value.text_}); }

  // Whether an array or an object holds nothing.
  bool empty() const { return text_.size() == 2; }
  const std::string& text() const { return text_; }

 private:
  void Insert(std::initializer_list<std::string_view> entry);

  std::string text_ = "null";
};

}  // namespace tactus::cli
