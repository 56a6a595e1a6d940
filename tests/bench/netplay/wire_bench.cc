// What a server does for each client and tick, by the Play codec and by libprotobuf: it reads an input, and
// writes a snapshot of the given size.
#include <benchmark/benchmark.h>

#include <string>
#include <utility>

#include "sim/netplay/wire/play_codec.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::bench {
namespace {

std::string InputBytes() {
  std::string bytes;
  netplay::EncodeRequest({.acknowledge = 900, .body = netplay::Input{1000, 1, {65'536, -65'536, 0, 1}}},
                         bytes);
  return bytes;
}

netplay::SnapshotPart Snapshot(const benchmark::State& state) {
  return {.sequence = 900, .epoch = 1, .input_tick = 1000, .packed = std::string(state.range(0), 'p')};
}

void ReadByCodec(benchmark::State& state) {
  const std::string bytes = InputBytes();
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(netplay::DecodeRequest(bytes));
}

void ReadByLibprotobuf(benchmark::State& state) {
  const std::string bytes = InputBytes();
  for ([[maybe_unused]] auto round : state) {
    v1::PlayRequest request;
    benchmark::DoNotOptimize(request.ParseFromString(bytes));
    const v1::Input& input = request.input();
    benchmark::DoNotOptimize(netplay::ClientMessage{
        request.acknowledge(),
        netplay::Input{input.tick(), input.epoch(), {input.lanes().begin(), input.lanes().end()}}});
  }
}

void WriteByCodec(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    std::string bytes;
    netplay::EncodeResponse(Snapshot(state), bytes);
    benchmark::DoNotOptimize(bytes);
  }
}

void WriteByLibprotobuf(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    netplay::SnapshotPart part = Snapshot(state);
    v1::PlayResponse response;
    v1::PlaySnapshot& snapshot = *response.mutable_snapshot();
    snapshot.set_sequence(part.sequence);
    snapshot.set_epoch(part.epoch);
    snapshot.set_input_tick(part.input_tick);
    snapshot.set_packed(std::move(part.packed));
    benchmark::DoNotOptimize(response.SerializeAsString());
  }
}

BENCHMARK(ReadByCodec);
BENCHMARK(ReadByLibprotobuf);
BENCHMARK(WriteByCodec)->Arg(200)->Arg(50'000);
BENCHMARK(WriteByLibprotobuf)->Arg(200)->Arg(50'000);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
