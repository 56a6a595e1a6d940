#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ecs/replica.h"
#include "sim/ghosts/client/blend.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

// Whether two sections of one layout are the same, by their very parts.
inline bool ShareEverything(const GhostSection& a, const GhostSection& b) {
  return a.ids == b.ids && a.columns == b.columns && a.buffers == b.buffers && a.held == b.held;
}

// How the ghosts of one layout lie in a mirror world, and in a sample. A sample's lanes are each
// component's, followed by its enabled flag; and then each buffer's, after their number.
struct GhostBinding {
  struct Component {
    const RecordType* type;
    // Where it starts in a sample.
    uint32_t offset;
    // In the table.
    uint32_t column;
    // Among the layout's parts.
    uint32_t part;
    std::vector<BlendedLane> blended;
  };
  struct Buffer {
    const RecordType* type;
    // In the lanes of one item.
    std::vector<uint32_t> sent_lanes;
  };

  // Every component of the layout must have a record.
  GhostBinding(const GhostLayout& layout, Replica& replica);

  // The ghost must have this binding's layout.
  void ReadSample(const GhostRef& ghost, std::vector<Lane>& lanes, std::vector<Lane>& scratch) const;
  // Null if these ghosts lack it.
  const Component* Find(const RecordType& type) const;
  // Where the buffers start in a sample.
  size_t buffers_offset() const { return initial_.size(); }

  // Whether two samples of this binding's table are equal in all that the server sends.
  bool Agree(std::span<const Lane> a, std::span<const Lane> b) const;
  // Empty if these ghosts have none.
  std::optional<Vec3> PositionIn(std::span<const Lane> sample) const;
  // Calls fn(buffer, the lanes of its items).
  template <class L, class Fn>
  void ForEachBuffer(std::span<L> sample, Fn fn) const {
    size_t at = buffers_offset();
    for (const Buffer& buffer : buffers) {
      const auto size = static_cast<size_t>(sample[at]);
      fn(buffer, sample.subspan(at + 1, size));
      at += 1 + size;
    }
  }
  // Calls fn(lane) for each that holds an entity.
  template <class L, class Fn>
  void ForEachReference(std::span<L> sample, Fn fn) const {
    for (const uint32_t lane : entity_lanes_) fn(sample[lane]);
    ForEachBuffer(sample, [&](const Buffer& buffer, std::span<L> items) {
      for (size_t item = 0; item < items.size(); item += buffer.type->lane_count) {
        for (const uint32_t lane : buffer.type->entity_lanes) fn(items[item + lane]);
      }
    });
  }

  Table* table = nullptr;
  // The server sends these ghosts as predicted.
  bool exact = false;
  // It does so whatever their mode, because they are static colliders or obstacles.
  bool scenery = false;
  std::vector<Component> components;
  std::vector<Buffer> buffers;
  // The prototype's client-only components.
  EntityPrototype client_only;

 private:
  void AddComponent(const GhostLayout& layout, const GhostLayout::Part& part);
  void AddBuffer(const GhostLayout& layout, const GhostLayout::Part& part);

  // The components' lanes before any column is read.
  std::vector<Lane> initial_;
  // Where each of the layout's columns goes in a sample.
  std::vector<uint32_t> column_offsets_;
  std::vector<uint32_t> entity_lanes_;
  std::optional<uint32_t> position_offset_;
};

}  // namespace tactus::internal
