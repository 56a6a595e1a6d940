// Plays a game's scenes against its golden hashes, and stored replays against their own, with nothing but
// sim/ and the standard library.
//
// Standard input has each case's name, world image and recorded frames, then an empty name, and then the
// golden file. A scene has no recorded frames. The one argument is how many entity-ticks a scene may cost: it
// stops at the last pinned tick within that. It prints a line for each case, which starts with PASS or FAIL.

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "sim/base/bytes.h"
#include "sim/base/text.h"
#include "sim/ecs/frame_codec.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/guests/game_registry.h"
#include "sim/netplay/random_play/random_players.h"
#include "sim/systems/builtins.h"
#include "tests/determinism/variants.h"

namespace tactus::determinism {
namespace {

// Every scene gets this far, whatever it costs.
constexpr int64_t kLeastTicks = 10;

struct Case {
  std::string_view name;
  std::string_view image;
  // As tests/fixtures/unpack_replays.cc writes them.
  std::string_view frames;
};

struct Pin {
  int64_t tick = 0;
  uint64_t without_players = 0;
  uint64_t with_players = 0;
};

std::string ReadStandardInput() {
  std::string bytes;
  std::array<char, 4096> block;
  while (const size_t size = std::fread(block.data(), 1, block.size(), stdin))
    bytes.append(block.data(), size);
  return bytes;
}

std::vector<Pin> PinsOf(std::string_view scene, const std::string& golden) {
  const std::string start = Concat("\n", scene, " ");
  std::vector<Pin> pins;
  for (size_t at = golden.find(start); at != std::string::npos; at = golden.find(start, at + 1)) {
    char* rest = nullptr;
    Pin& pin = pins.emplace_back();
    pin.tick = std::strtoll(golden.c_str() + at + start.size(), &rest, 10);
    pin.without_players = std::strtoull(rest, &rest, 16);
    pin.with_players = std::strtoull(rest, &rest, 16);
  }
  return pins;
}

Status CheckHash(const World& world, uint64_t pinned, const char* run) {
  if (world.state().Hash() == pinned) return {};
  std::array<char, 128> text;
  std::snprintf(text.data(), text.size(), "tick %" PRId64 " %s: the hash is %016" PRIx64 ", not %016" PRIx64,
                world.state().tick(), run, world.state().Hash(), pinned);
  return FailedPrecondition(text.data());
}

// Each of these gives the last tick that it checked.

Result<int64_t> PlayFrames(const WorldState& start, std::string_view frames) {
  World world(start);
  int64_t checked = 0;
  for (ByteReader in(frames); !in.rest().empty();) {
    ByteReader bytes(in.Text());
    if (bytes.rest().empty()) {
      TACTUS_RETURN_IF_ERROR(CheckHash(world, in.Word(), "of the replay"));
      checked = world.state().tick();
      continue;
    }
    const Result<Frame> frame = ReadFrame(start.content().game(), bytes, world.state().rules_version());
    if (!frame.ok()) return frame.status();
    TACTUS_RETURN_IF_ERROR(world.Step(*frame));
  }
  return checked;
}

Result<int64_t> PlayScene(const WorldState& start, const std::vector<Pin>& pins, int64_t budget) {
  if (pins.empty()) return NotFound("the golden file has no line for it");
  World idle(start);
  World played(start);
  Random random(kPlayersSeed);
  for (const Pin& pin : pins) {
    budget -= (pin.tick - idle.state().tick()) * static_cast<int64_t>(played.state().entity_count());
    if (budget < 0 && pin.tick > kLeastTicks) break;
    while (idle.state().tick() < pin.tick) TACTUS_RETURN_IF_ERROR(idle.Step());
    TACTUS_RETURN_IF_ERROR(CheckHash(idle, pin.without_players, "without players"));
    while (played.state().tick() < pin.tick)
      TACTUS_RETURN_IF_ERROR(played.Step(RandomFrame(played.state(), random, kPlayers)));
    TACTUS_RETURN_IF_ERROR(CheckHash(played, pin.with_players, "with players"));
  }
  return idle.state().tick();
}

void Run(int64_t budget) {
  const GameRegistry games(*BuildGame(DefineGame));
  const std::string input = ReadStandardInput();
  ByteReader in(input);
  std::vector<Case> cases;
  for (std::string_view name = in.Text(); !name.empty(); name = in.Text())
    cases.push_back({name, in.Text(), in.Text()});
  TACTUS_CHECK(in.ok() && !cases.empty(), "standard input holds no scenes");
  const std::string golden(in.rest());
  for (const auto& [name, image, frames] : cases) {
    const Result<WorldState> start = games.ReadImage(image, RulesChoice::kRecorded);
    const Result<int64_t> tick = !start.ok()      ? start.status()
                                 : frames.empty() ? PlayScene(*start, PinsOf(name, golden), budget)
                                                  : PlayFrames(*start, frames);
    const std::string line = tick.ok() ? Concat("PASS ", name, " to tick ", *tick)
                                       : Concat("FAIL ", name, " ", tick.status().message());
    std::puts(line.c_str());
  }
}

}  // namespace
}  // namespace tactus::determinism

int main(int argc, char** argv) {
  TACTUS_CHECK(argc == 2, "the one argument is the budget in entity-ticks");
#ifdef _WIN32
  for (FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
#endif
  tactus::determinism::Run(std::strtoll(argv[1], nullptr, 10));
}
