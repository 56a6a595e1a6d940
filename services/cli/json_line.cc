#include "services/cli/json_line.h"

#include <cmath>
#include <cstdint>

#include "absl/strings/str_replace.h"
#include "services/cli/escape.h"

namespace tactus::cli {
namespace {

void RewriteWholeNumbers(Json& value) {
  if (value.is_structured()) {
    for (Json& item : value) RewriteWholeNumbers(item);
  } else if (value.is_number()) {
    const auto number = value.get<double>();
    const bool is_safe = std::abs(number) < 0x1p53;
    if (value.is_number_integer() && !is_safe) value = value.dump();
    if (value.is_number_float() && is_safe && number == std::trunc(number)) value = value.get<int64_t>();
  }
}

}  // namespace

std::string JsonLine(Json value) {
  RewriteWholeNumbers(value);
  std::string line = value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  // Of the characters that JSON leaves alone, DEL is the only one whose escape in Printable is not JSON's.
  absl::StrReplaceAll({{"\x7f", "\\u007f"}}, &line);
  return Printable(line);
}

}  // namespace tactus::cli
