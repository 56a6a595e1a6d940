#pragma once

#include <string>
#include <string_view>

namespace tactus::cli {

// Keeps users' text from acting on a terminal. It escapes control characters, line breaks among them, the
// marks that reorder text, and broken UTF-8: with \x1b for a byte and \u202e for a character.
std::string Printable(std::string_view text);

}  // namespace tactus::cli
