// The files that BUILD.bazel puts into every game's command.
#pragma once

#include <span>

#include "services/web/web_options.h"

namespace tactus {

std::span<const EmbeddedFile> ConsolePages();
// None includes another file.
std::span<const EmbeddedFile> ExampleScenes();

}  // namespace tactus
