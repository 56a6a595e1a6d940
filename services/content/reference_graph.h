// Orders prototypes by their parents or their children, in linear time and without recursion.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "services/content/diagnostics.h"

namespace tactus::content {

struct Reference {
  size_t target;
  Place place;
};

struct Vertex {
  std::string_view id;
  std::vector<Reference> references;
};

// Every index once, each after those that it refers to. A reference that closes a cycle is the exception: it
// is reported as "`what`: 'A' -> 'B' -> 'A'".
std::vector<size_t> TargetsFirst(const std::vector<Vertex>& graph, std::string_view what,
                                 Diagnostics& diagnostics);

}  // namespace tactus::content
