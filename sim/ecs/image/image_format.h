// What the writer and the reader of world images share.
#pragma once

#include <cstddef>
#include <string_view>

namespace tactus::internal {

inline constexpr std::string_view kImageMagic = "TACTUSWI";
// An image ends with the XXH3 of all that comes before.
inline constexpr size_t kImageChecksumBytes = 8;

}  // namespace tactus::internal
