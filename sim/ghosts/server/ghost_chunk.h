#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/check.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ghosts/model/ghost_layout.h"

namespace tactus {

// The first step of encoding, for one run of ghosts: their components, and the columns of the snapshot
// that these are copied into. A component is named by its position in the serializer's order.
class GhostChunk {
 public:
  // One component of the run.
  struct Source {
    const GhostLayout::Part* part = nullptr;
    // Null if the snapshot has its values already.
    const std::byte* components = nullptr;
  };

  // `columns` has, for each of the layout's, where the run's first value goes.
  GhostChunk(const GhostLayout& layout, size_t member, size_t size, std::span<const Source> sources,
             std::span<Lane* const> columns, std::vector<Lane>& scratch)
      : layout_(layout),
        member_(member),
        size_(size),
        sources_(sources),
        columns_(columns),
        scratch_(scratch) {}

  // 0 for the root of the ghost type, and i for its i-th child.
  size_t member() const { return member_; }
  size_t size() const { return size_; }

  // False if the component has not changed, or is the prototype's throughout. Copying it then does nothing.
  bool Wants(size_t position) const { return sources_[position].components != nullptr; }
  // Empty unless it is wanted.
  template <class T>
  std::span<const T> Components(size_t position) const {
    TACTUS_CHECK(sources_[position].part->component->record == &TypeOf<T>(),
                 "the serializer's order has another component there");
    return {reinterpret_cast<const T*>(sources_[position].components), Wants(position) ? size_ : 0};
  }

  // Quantises lane_of(i) into row i of the column for one of the component's lanes, if this client gets that
  // lane.
  template <class LaneOf>
  void CopyLane(size_t position, uint32_t lane, LaneOf lane_of) const {
    const GhostLayout::Part& part = *sources_[position].part;
    for (uint32_t index = part.first_column; Wants(position) && index < part.first_column + part.column_count;
         ++index) {
      const GhostLayout::Column& column = layout_.columns()[index];
      if (column.lane == lane) column.quantizer.QuantizeAll(lane_of, {columns_[index], size_});
    }
  }
  // Copies every lane of a component, as the generic path does.
  void CopyComponent(size_t position) const {
    if (!Wants(position)) return;
    const auto [part, components] = sources_[position];
    const RecordType& type = *part->component->record;
    scratch_.resize(std::max(scratch_.size(), size_ * type.lane_count));
    type.pack(components, size_, scratch_.data());
    for (uint32_t index = part->first_column; index < part->first_column + part->column_count; ++index) {
      const GhostLayout::Column& column = layout_.columns()[index];
      column.quantizer.QuantizeAll([lanes = &scratch_[column.lane],
                                    stride = size_t{type.lane_count}](size_t i) { return lanes[i * stride]; },
                                   {columns_[index], size_});
    }
  }

 private:
  const GhostLayout& layout_;
  size_t member_;
  size_t size_;
  std::span<const Source> sources_;
  std::span<Lane* const> columns_;
  std::vector<Lane>& scratch_;
};

}  // namespace tactus
