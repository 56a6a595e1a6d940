// Sends recorded movement through the production codec, to measure it on data that we did not make.
//
//   trace_codec encode TRACE.csv OUT [--ack-delay N]
//   trace_codec decode OUT
//
// A trace has the header tick,id,x,y and whole millimetres; an id that a tick lacks is despawned. OUT is
// the first tick as a varint, then one PACKED snapshot for each tick. With --ack-delay N the newest
// baseline is N snapshots old. Decoding prints the rows in order of tick, then id.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/base/status.h"
#include "sim/base/bytes.h"
#include "sim/ecs/world_editor.h"
#include "sim/ecs/world_internals.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"

namespace tactus {
namespace {

constexpr int64_t kMillimetres = 1000;
constexpr int64_t kMaxCoordinate = 100'000'000'000'000'000;
constexpr int64_t kMaxTickGap = 1'000'000;
constexpr EntityProtoId kWalker("Walker");

// The id in the trace, which need not be one that a world would give.
struct TraceId {
  int64_t value = 0;

  static constexpr auto Spec() { return ComponentSpec("TraceId", Field("value", &TraceId::value)); }
};

// By tick, then id.
using Trace = std::map<int64_t, std::map<int64_t, Vec3>>;

std::shared_ptr<const Content> TraceContent() {
  WorldSettings settings{.dimensions = 2};
  (void)settings.replication.overrides.Append({.path = "Position", .steps = kMillimetres});
  const EntityPrototype walker{.id = "Walker",
                               .components = {ToValue(Position()), ToValue(TraceId()), ToValue(Ghost())}};
  return *Content::Create(*GameBuilder().Add<TraceId>().Build(), settings, {walker});
}

// Relative to the user's folder, under `bazel run` too.
std::filesystem::path UserPath(const std::string& path) {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  return folder == nullptr ? std::filesystem::path(path) : std::filesystem::path(folder) / path;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const std::ifstream file(UserPath(path), std::ios::binary);
  if (!file) return absl::NotFoundError(absl::StrCat("cannot read ", path));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

absl::StatusOr<Trace> ParseTrace(std::string_view text) {
  Trace trace;
  int number = 0;
  for (std::string_view line : absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    const auto fault = [&](std::string_view cause) {
      return absl::InvalidArgumentError(absl::StrCat("line ", number, ": ", cause));
    };
    if (++number == 1 && line != "tick,id,x,y") return fault("the header must be tick,id,x,y");
    if (number == 1 || line.empty()) continue;
    const std::vector<std::string_view> cells = absl::StrSplit(line, ',');
    int64_t values[4];
    for (size_t i = 0; i < 4; ++i) {
      if (cells.size() != 4 || !absl::SimpleAtoi(cells[i], &values[i]))
        return fault("expected four whole numbers");
      if (i != 1 && (values[i] > kMaxCoordinate || values[i] < -kMaxCoordinate))
        return fault("a number is beyond 1e17");
    }
    const Vec3 position{Fixed::Ratio(values[2], kMillimetres), Fixed::Ratio(values[3], kMillimetres), 0};
    if (!trace[values[0]].emplace(values[1], position).second) return fault("this tick has the id twice");
  }
  return trace;
}

// Makes the world's walkers those of one tick.
void Mirror(const std::map<int64_t, Vec3>& positions, World& world, std::map<int64_t, Entity>& walkers) {
  const WorldEditor<> edit(world);
  std::erase_if(walkers, [&](const auto& walker) {
    if (!positions.contains(walker.first)) edit.Despawn(walker.second);
    return !edit.IsAlive(walker.second);
  });
  for (const auto& [id, position] : positions) {
    const auto [walker, is_new] = walkers.try_emplace(id);
    if (is_new) walker->second = edit.Spawn(kWalker, TraceId{id});
    edit.Edit<Position>(walker->second).value = position;
  }
}

absl::Status Encode(const std::string& trace_path, const std::string& out_path, uint64_t ack_delay) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(trace_path));
  ASSIGN_OR_RETURN(const Trace trace, ParseTrace(text));
  World world = *World::Create({TraceContent()});
  const std::unique_ptr<Replicator> replicator = *Replicator::Create(world.state().shared_content());
  GhostStream stream({.ordered = false});
  std::map<int64_t, Entity> walkers;
  const int64_t first_tick = trace.empty() ? 0 : trace.begin()->first;
  std::string bytes;
  ByteWriter(bytes).Signed(first_tick);
  size_t samples = 0;
  for (const auto& [tick, positions] : trace) {
    if (tick - first_tick - world.state().tick() > kMaxTickGap)
      return absl::InvalidArgumentError("two ticks are over a million apart");
    while (world.state().tick() < tick - first_tick) RETURN_IF_ERROR(ToAbsl(world.Step()));
    Mirror(positions, world, walkers);
    RETURN_IF_ERROR(ToAbsl(internal::WorldInternals::CoreOf(world).failure()));
    replicator->SetState(world.state());
    const GhostStream::Packed packed = stream.NextPacked(*replicator);
    bytes += packed.bytes;
    samples += positions.size();
    if (packed.sequence >= ack_delay)
      RETURN_IF_ERROR(ToAbsl(stream.Acknowledge(packed.sequence + 1 - ack_delay)));
  }
  std::ofstream out(UserPath(out_path), std::ios::binary);
  if (!out.write(bytes.data(), std::ssize(bytes)).flush())
    return absl::UnavailableError(absl::StrCat("cannot write ", out_path));
  std::printf("{\"ghost_samples\": %zu, \"bytes\": %zu, \"bits_per_ghost\": %.2f}\n", samples, bytes.size(),
              8.0 * bytes.size() / std::max<size_t>(samples, 1));
  return absl::OkStatus();
}

absl::Status Decode(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  ByteReader in(bytes);
  const int64_t first_tick = in.Signed();
  if (!in.ok()) return absl::DataLossError(absl::StrCat(path, " is not an encoded trace"));
  PackedDecoder decoder(*GhostSchema::Create(*TraceContent()));
  std::string text = "tick,id,x,y\n";
  for (uint64_t sequence = 1; !in.rest().empty(); ++sequence) {
    // The decoder copies what it is given, so start with a little.
    size_t used = 0;
    Result<GhostUpdate> update = DataLoss("");
    for (size_t size = 1024; !update.ok() && size / 4 < in.rest().size() + 1024; size *= 4)
      update = decoder.Decode(sequence, in.rest().substr(0, size), &used);
    if (!update.ok()) return ToAbsl(update.status());
    in.Raw(used);
    std::map<int64_t, Vec3> positions;
    for (const auto& section : update->snapshot->sections) {
      for (GhostRef ghost{section.get()}; ghost.row < section->size(); ++ghost.row) {
        positions[ghost.Read<TraceId>().value_or(TraceId()).value] =
            ghost.Read<Position>().value_or(Position()).value;
      }
    }
    const auto millimetres = [](Fixed metres) { return MulDiv(metres.raw(), kMillimetres, Fixed::kRawOne); };
    for (const auto& [id, at] : positions) {
      absl::StrAppend(&text, WrappingAdd(first_tick, update->snapshot->tick), ",", id, ",", millimetres(at.x),
                      ",", millimetres(at.y), "\n");
    }
  }
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  return written ? absl::OkStatus() : absl::UnavailableError("cannot write the output");
}

absl::Status Run(const std::vector<std::string>& arguments) {
  constexpr uint64_t kMaxAckDelay = kMaxBaselineAge - 2;
  std::vector<std::string> words;
  uint64_t ack_delay = 1;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view value = arguments[i];
    if (!absl::ConsumePrefix(&value, "--ack-delay")) {
      words.push_back(arguments[i]);
      continue;
    }
    if (!absl::ConsumePrefix(&value, "=") && value.empty() && i + 1 < arguments.size())
      value = arguments[++i];
    if (!absl::SimpleAtoi(value, &ack_delay) || ack_delay < 1 || ack_delay > kMaxAckDelay) {
      return absl::InvalidArgumentError(absl::StrCat("--ack-delay takes a number from 1 to ", kMaxAckDelay));
    }
  }
  if (words.size() == 3 && words[0] == "encode") return Encode(words[1], words[2], ack_delay);
  if (words.size() == 2 && words[0] == "decode") return Decode(words[1]);
  return absl::InvalidArgumentError("usage: trace_codec encode TRACE.csv OUT [--ack-delay N] | decode OUT");
}

}  // namespace
}  // namespace tactus

int main(int argc, char** argv) {
  const absl::Status status = tactus::Run({argv + 1, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "trace_codec: %s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
