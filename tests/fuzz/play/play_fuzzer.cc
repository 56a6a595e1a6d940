#include <cstddef>
#include <cstdint>

#include "tests/fuzz/play/tampered_play.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) tactus::test::PlayWithTampering({reinterpret_cast<const char*>(data), size}).IgnoreError();
  return 0;
}
