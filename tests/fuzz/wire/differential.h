// Compares the Play codec with libprotobuf on any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tactus::test {

enum class Direction : uint8_t { kRequest, kResponse };

// What the codec writes for what it read. Empty if it refuses the bytes.
std::optional<std::string> Reencode(Direction direction, std::string_view bytes);

enum class Verdict : uint8_t {
  kRead,
  kRefused,
  // The message has a value that the structs cannot hold, such as a NaN or an unknown mode.
  kOutOfRange,
  // Only libprotobuf takes it: a varint has over 64 bits, or a value out of range is replaced later on.
  kRefusedByCodec,
};

// Aborts if the codec takes what libprotobuf refuses, reads other values, or refuses what libprotobuf writes.
Verdict CompareWithLibprotobuf(Direction direction, std::string_view bytes);

}  // namespace tactus::test
