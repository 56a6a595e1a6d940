#pragma once

#include <string_view>

namespace tactus::cli {

// The text of examples/scenes/flock.yaml, which the build puts into the program.
std::string_view DemoScene();

}  // namespace tactus::cli
