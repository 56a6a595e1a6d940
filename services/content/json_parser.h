// Parses JSON with RapidJSON. Comments and trailing commas are allowed, and numbers keep their digits.
#pragma once

#include <optional>
#include <string_view>

#include "services/content/tree_builder.h"

namespace tactus::content {

// Gives `builder` the nodes of the file that begins at `start`.
std::optional<SyntaxError> ParseJson(std::string_view text, Place start, TreeBuilder& builder,
                                     const Diagnostics& diagnostics);

// Whether ParseJson would find no syntax error. This costs next to nothing for YAML.
bool IsJson(std::string_view text);

}  // namespace tactus::content
