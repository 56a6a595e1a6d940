#pragma once

#include <string>

#include "nlohmann/json.hpp"

namespace tactus::cli {

// Keys stay in the order that they were set.
using Json = nlohmann::ordered_json;

// Returns `value` as one line, with no line break, that is safe to show on a terminal. A whole number has no
// ".0", and from 2^53 on is text, since JavaScript and jq would round it. Broken UTF-8 becomes U+FFFD.
std::string JsonLine(Json value);

}  // namespace tactus::cli
