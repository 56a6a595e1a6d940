#include <cstddef>
#include <cstdint>

#include "tests/fuzz/files/readers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tactus::test::FeedReaders({reinterpret_cast<const char*>(data), size});
  return 0;
}
