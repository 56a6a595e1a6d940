// The files that BUILD.bazel puts into every game's command.
#pragma once

#include <span>

#include "services/web/web_options.h"

namespace tactus {

std::span<const EmbeddedFile> ConsolePages();
// The console's pages and the game's WebAssembly module.
std::span<const EmbeddedFile> WebPages();
// None includes another file.
std::span<const EmbeddedFile> ExampleScenes();

}  // namespace tactus
