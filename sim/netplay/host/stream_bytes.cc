#include "sim/netplay/host/stream_bytes.h"

#include <cstdint>
#include <utility>
#include <variant>

namespace tactus::netplay {
namespace {

// A ghost's id and prototype, and then a number with its share of the names of fields and components.
constexpr size_t kPlainBytesPerGhost = 64;
constexpr size_t kPlainBytesPerLane = 32;

size_t PayloadBytes(const Welcome& part) { return part.schema.size() + part.content.size(); }
size_t PayloadBytes(const StatePart& part) { return part.image.size(); }
size_t PayloadBytes(const Frames& part) { return part.data.size(); }
size_t PayloadBytes(const Repeat& repeat) { return repeat.messages.size(); }
size_t PayloadBytes(const DesyncEvidence& part) { return part.dump.size(); }
size_t PayloadBytes(const RelayState& part) { return part.data.size(); }
size_t PayloadBytes(const SnapshotPart& part) {
  size_t bytes = part.packed.size() + part.plain_head.size();
  for (const Event& event : part.events) bytes += sizeof event + event.lanes.size() * sizeof(Lane);
  return bytes;
}
size_t PayloadBytes(const RelayTicks& part) { return part.ticks.size() * sizeof(RelayTick); }
// The other messages have a few numbers each.
template <class Message>
size_t PayloadBytes(const Message& /*message*/) {
  return 0;
}

}  // namespace

size_t OwnBytes(const ServerMessage& message) {
  return std::visit([](const auto& body) { return PayloadBytes(body); }, message);
}

size_t EstimatePlainBytes(const GhostSnapshot& snapshot) {
  size_t bytes = 0;
  for (const auto& section : snapshot.sections) {
    size_t lanes = section->columns.size() * section->size();
    for (uint32_t buffer = 0; buffer < section->buffers.size(); ++buffer) {
      const auto& items = section->buffers[buffer];
      lanes += items != nullptr ? items->lanes.size() : section->Items(buffer, 0).size() * section->size();
    }
    bytes += section->size() * kPlainBytesPerGhost + lanes * kPlainBytesPerLane;
  }
  return bytes;
}

std::shared_ptr<const std::string> ShareBytes(std::string bytes,
                                              const std::shared_ptr<MemoryLender>& lender) {
  const size_t size = bytes.capacity();
  return Charged(std::make_shared<const std::string>(std::move(bytes)), size, lender);
}

}  // namespace tactus::netplay
