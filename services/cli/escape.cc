#include "services/cli/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "absl/strings/str_format.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

struct Character {
  std::string_view bytes;
  // Empty for a byte that is not UTF-8.
  std::optional<uint32_t> code;
};

Character TakeCharacter(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::max(std::countl_one(lead), 1);
  Character character = {text.substr(0, 1)};
  if (lead < 0x80) {
    character.code = lead;
  } else if (ValidTextLength(text.substr(0, length)) == length) {
    character = {text.substr(0, length), lead & (0x7f >> length)};
    for (const char byte : character.bytes.substr(1)) character.code = *character.code << 6 | (byte & 0x3f);
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

bool ActsOnTerminals(uint32_t code) {
  const auto within = [code](uint32_t first, uint32_t last) { return code >= first && code <= last; };
  return code < 0x20 || within(0x7f, 0x9f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [bytes, code] = TakeCharacter(text);
    if (code && !ActsOnTerminals(*code)) {
      out += bytes;
    } else if (bytes.size() == 1) {
      absl::StrAppendFormat(&out, "\\x%02x", static_cast<uint8_t>(bytes[0]));
    } else {
      absl::StrAppendFormat(&out, "\\u%04x", *code);
    }
  }
  return out;
}

std::string JsonString(std::string_view text) {
  constexpr uint32_t kReplacementCharacter = 0xfffd;
  std::string out = "\"";
  while (!text.empty()) {
    const auto [bytes, code] = TakeCharacter(text);
    if (!code || ActsOnTerminals(*code)) {
      absl::StrAppendFormat(&out, "\\u%04x", code.value_or(kReplacementCharacter));
    } else {
      if (bytes == "\"" || bytes == "\\") out += '\\';
      out += bytes;
    }
  }
  return out + '"';
}

}  // namespace tactus::cli
