// Turns the bytes of a file into text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "services/content/diagnostics.h"

namespace tactus::content {

// Decodes UTF-8, UTF-16 or UTF-32 to UTF-8 that has no byte-order mark, and in which every line ends in \n.
// Any other bytes, and control characters, are an error in the file that begins at `start`.
std::optional<std::string> DecodeText(std::string_view bytes, Place start, Diagnostics& diagnostics);

}  // namespace tactus::content
