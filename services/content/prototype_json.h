// Prints entity prototypes as {id: {component: {field: value}}}, sorted by key, with a line for each
// component.
#pragma once

#include <span>
#include <string>

#include "services/content/prototype_converter.h"
#include "services/content/prototype_set.h"
#include "sim/ecs/content.h"

namespace tactus::content {

// Every scalar is a string, as written.
std::string UncheckedJson(std::span<const Prototype> prototypes);

// Every value has its field's type, and numbers have exact digits. `converted` has an item for each
// prototype.
std::string CheckedJson(std::span<const Prototype> prototypes, std::span<const ConvertedPrototype> converted,
                        const Content& content);

}  // namespace tactus::content
