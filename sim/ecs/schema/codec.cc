#include "sim/ecs/schema/codec.h"

#include <bit>

namespace tactus {

static_assert(std::endian::native == std::endian::little, "text lanes are read as they lie in memory");

void PackText(std::string_view text, std::span<Lane> lanes) {
  std::ranges::fill(lanes, 0);
  text.copy(reinterpret_cast<char*>(lanes.data()), lanes.size_bytes());
}

std::string_view UnpackText(std::span<const Lane> lanes) {
  const std::string_view bytes(reinterpret_cast<const char*>(lanes.data()), lanes.size_bytes());
  return bytes.substr(0, ValidTextLength(bytes));
}

}  // namespace tactus
