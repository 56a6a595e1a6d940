// Text and JSON that are safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

#include "nlohmann/json.hpp"

namespace tactus::cli {

// Keeps users' text from acting on a terminal. It escapes control characters, line breaks among them, the
// marks that reorder text, and broken UTF-8: with \x1b for a byte and \u202e for a character.
std::string Printable(std::string_view text);

// Keys stay in the order that they were set.
using Json = nlohmann::ordered_json;

// Returns `value` as one line, with no line break, that is safe to show on a terminal. A whole number has no
// ".0", and from 2^53 on is text, since JavaScript and jq would round it. Broken UTF-8 becomes U+FFFD.
std::string JsonLine(Json value);

}  // namespace tactus::cli
