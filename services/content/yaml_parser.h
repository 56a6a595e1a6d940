// Parses YAML with libyaml, and applies its anchors and tags.
#pragma once

#include <optional>
#include <string_view>

#include "services/content/tree_builder.h"

namespace tactus::content {

// Gives `builder` the nodes of the file that begins at `start`.
std::optional<SyntaxError> ParseYaml(std::string_view text, Place start, TreeBuilder& builder,
                                     Diagnostics& diagnostics);

}  // namespace tactus::content
