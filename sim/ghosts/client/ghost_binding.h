#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ecs/storage/storage.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

// How the ghosts of one layout lie in a mirror world, and in a sample. A sample's lanes are each
// component's, followed by its enabled flag; and then each buffer's, after their number.
struct GhostBinding {
  struct BlendedLane {
    // In the component's lanes.
    uint32_t lane;
    bool is_angle;
    // The lane that counts the items of the optional or list that holds this one.
    std::optional<uint32_t> guard;

    friend bool operator==(const BlendedLane&, const BlendedLane&) = default;
  };
  struct Component {
    const RecordType* type;
    // Where it starts in a sample.
    uint32_t offset;
    // In the table.
    uint32_t column;
    std::vector<BlendedLane> blended;
  };

  // Every component of the layout must have a record.
  GhostBinding(const GhostLayout& layout, const Content& content, Storage& storage);

  // The ghost must have this binding's layout.
  void ReadSample(const GhostRef& ghost, std::vector<Lane>& lanes, std::vector<Lane>& scratch) const;
  // Null if these ghosts lack it.
  const Component* Find(const RecordType& type) const;
  // Where the buffers start in a sample.
  size_t buffers_offset() const { return initial_.size(); }

  Table* table = nullptr;
  std::vector<Component> components;
  std::vector<const RecordType*> buffers;
  std::optional<uint32_t> position_offset;
  // The prototype's client-only components.
  EntityPrototype client_only;

 private:
  void AddComponent(const GhostLayout& layout, const GhostLayout::Part& part);

  // The components' lanes before any column is read.
  std::vector<Lane> initial_;
  // Where each of the layout's columns goes in a sample.
  std::vector<uint32_t> column_offsets_;
};

}  // namespace tactus::internal
