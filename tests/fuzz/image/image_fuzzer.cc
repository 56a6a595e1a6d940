// Feeds ReadImage, and runs every world that it accepts. It needs no corpus: an input is tried both as an
// image and as edits to a real one, with the checksum repaired.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/bytes.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

// Each edit is a position, a count of bytes to remove there, and the text to put in their place.
std::string Edited(std::string image, std::string_view edits) {
  for (ByteReader in(edits); !in.rest().empty() && !image.empty();) {
    const auto position = static_cast<size_t>(in.Unsigned() % image.size());
    const auto removed = static_cast<size_t>(in.Unsigned());
    image.replace(position, removed, in.Text());
  }
  return image;
}

void Fuzz(std::string_view input) {
  static const World sample = [] {
    World world = MakeBusyWorld();
    RunTicks(world, 40);
    return world;
  }();
  static const std::string image = WriteImage(sample.state());
  for (const std::string& bytes : {std::string(input), Edited(image, input)}) {
    const Status verdict = ExerciseImage(sample.state().content().shared_game(), WithChecksumRepaired(bytes));
    TACTUS_CHECK(verdict.ok() || verdict.code() == ErrorCode::kDataLoss ||
                     verdict.code() == ErrorCode::kFailedPrecondition,
                 verdict.message());
  }
}

}  // namespace
}  // namespace tactus::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tactus::test::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
