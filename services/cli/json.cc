#include "services/cli/json.h"

#include <charconv>
#include <cmath>
#include <iterator>

namespace tactus::cli {

Json::Json(double number) {
  if (!std::isfinite(number)) return;
  char digits[400];  // The longest double takes 327.
  text_.assign(digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr);
}

Json Json::Array(std::initializer_list<Json> items) {
  Json array;
  array.text_ = "[]";
  for (const Json& item : items) array.Add(item);
  return array;
}

Json Json::Object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object;
  object.text_ = "{}";
  for (const auto& [key, value] : members) object.Set(key, value);
  return object;
}

void Json::Insert(std::initializer_list<std::string_view> entry) {
  const char closer = text_.back();
  if (empty()) {
    text_.pop_back();
  } else {
    text_.back() = ',';
  }
  for (const std::string_view part : entry) text_ += part;
  text_ += closer;
}

}  // namespace tactus::cli
