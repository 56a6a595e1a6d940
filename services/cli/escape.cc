#include "services/cli/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_format.h"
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

}  // namespace tactus::cli
