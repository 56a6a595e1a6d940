#include "services/cli/escape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

// `character` is one valid character of two bytes or more.
uint32_t CodePoint(std::string_view character) {
  uint32_t code = character[0] & (0x7f >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

bool ActsOnTerminals(uint32_t code) {
  const auto within = [code](uint32_t first, uint32_t last) { return code >= first && code <= last; };
  return within(0x80, 0x9f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
}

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

std::string Printable(std::string_view text) {
  std::string out;
  while (true) {
    // Most text is plain ASCII, which is copied in runs.
    const size_t plain =
        std::ranges::find_if(text, [](char byte) { return byte < ' ' || byte > '~'; }) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return out;
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t length = std::countl_one(lead);
    const bool is_character = length > 1 && ValidTextLength(text.substr(0, length)) == length;
    const std::string_view bytes = text.substr(0, is_character ? length : 1);
    if (!is_character) {
      absl::StrAppendFormat(&out, "\\x%02x", lead);
    } else if (ActsOnTerminals(CodePoint(bytes))) {
      absl::StrAppendFormat(&out, "\\u%04x", CodePoint(bytes));
    } else {
      out += bytes;
    }
    text.remove_prefix(bytes.size());
  }
}

std::string JsonLine(Json value) {
  RewriteWholeNumbers(value);
  std::string line = value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  // Of the characters that JSON leaves alone, DEL is the only one whose escape in Printable is not JSON's.
  absl::StrReplaceAll({{"\x7f", "\\u007f"}}, &line);
  return Printable(line);
}

}  // namespace tactus::cli
