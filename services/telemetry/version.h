#pragma once

#include <string_view>

namespace tactus {

// Of this release. Saves, journals and rules have versions of their own.
inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace tactus
