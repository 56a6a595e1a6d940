// Keeps users' text from acting on a terminal. Both functions escape control characters, line breaks
// among them, the marks that reorder text, and broken UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace tactus::cli {

// With \x1b for a byte and \u202e for a character.
std::string Printable(std::string_view text);

// A JSON string, with its quotes. A broken byte becomes U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace tactus::cli
