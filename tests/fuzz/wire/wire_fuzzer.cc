#include <cstddef>
#include <cstdint>

#include "absl/log/globals.h"
#include "tests/fuzz/wire/differential.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tactus::test::Direction;
  // libprotobuf logs each string that is not UTF-8.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  for (const Direction direction : {Direction::kRequest, Direction::kResponse})
    tactus::test::CompareWithLibprotobuf(direction, {reinterpret_cast<const char*>(data), size});
  return 0;
}
