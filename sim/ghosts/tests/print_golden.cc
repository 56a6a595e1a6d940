// Prints what packed.golden should hold.
#include <cstdio>

#include "sim/ghosts/tests/sample_stream.h"

int main() {
  return std::fputs(tactus::test::ToGoldenText(tactus::test::EncodeSampleStream()).c_str(), stdout) < 0 ? 1
                                                                                                        : 0;
}
