#include "sim/ghosts/client/ghost_batch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "sim/base/inlining.h"
#include "sim/ecs/components.h"
#include "sim/systems/prediction.h"

namespace tactus::internal {
namespace {

using Keyframe = GhostBatch::Keyframe;

TACTUS_NEVER_INLINE Lane Restore(const GhostLayout::Column& column, Lane value) {
  return column.quantizer.Restore(value);
}

// One column of a section, whether or not that stores it.
class ColumnReader {
 public:
  ColumnReader(const GhostSection& section, uint32_t index) : column_(&section.layout->columns()[index]) {
    values_ = section.columns[index] ? section.columns[index].get() : &column_->initial;
    row_mask_ = section.columns[index] ? ~uint32_t{0} : 0;
    const Quantizer& quantizer = column_->quantizer;
    if (quantizer.kind() == LaneKind::kFixed && std::has_single_bit(quantizer.steps()))
      scale_ = Fixed::kRawOne / quantizer.steps();
  }

  uint32_t lane() const { return column_->lane; }
  Lane Quantized(uint32_t row) const { return values_[row & row_mask_]; }
  Lane Restored(uint32_t row) const {
    const Lane value = Quantized(row);
    return scale_ != 0 && value == static_cast<int32_t>(value) ? value * scale_ : Restore(*column_, value);
  }
  // Puts the restored value of each row in its lane of a record. The records are `stride` lanes apart.
  void Read(std::span<const uint32_t> rows, Lane* records, size_t stride) const {
    // Nearly all values only need scaling, and a loop that makes no call is much the faster.
    const ColumnReader self = *this;
    Lane* out = records + lane();
    uint64_t wide = 0;
    for (const uint32_t row : rows) {
      const auto value = static_cast<uint64_t>(self.Quantized(row));
      wide |= value + (uint64_t{1} << 31);
      *out = static_cast<Lane>(value * static_cast<uint64_t>(self.scale_));
      out += stride;
    }
    if (scale_ != 0 && wide >> 32 == 0) return;
    for (size_t i = 0; i < rows.size(); ++i) records[i * stride + lane()] = Restored(rows[i]);
  }

 private:
  const GhostLayout::Column* column_;
  const Lane* values_;
  uint32_t row_mask_;
  // What Quantizer::Restore multiplies by, if that is a whole number. Otherwise 0.
  Lane scale_ = 0;
};

// A column before and after a step.
struct ColumnPair {
  ColumnReader from;
  ColumnReader to;

  bool Differs(uint32_t from_row, uint32_t to_row) const {
    return from.Quantized(from_row) != to.Quantized(to_row);
  }
};

const GhostLayout::Part& PartOf(const GhostSection& section, const GhostBinding::Component& component) {
  return section.layout->parts()[component.part];
}

// What may differ between two sections of one layout.
class SectionDiff {
 public:
  SectionDiff(const GhostBinding& binding, const GhostSection& from, const GhostSection& to)
      : from_(from), to_(to) {
    for (uint32_t index = 0; index < binding.components.size(); ++index) {
      const GhostLayout::Part& part = PartOf(to, binding.components[index]);
      const size_t first = values_.size();
      for (uint32_t i = 0; i < part.column_count; ++i) AddIfChanged(part.first_column + i, values_);
      if (part.enabled_column) AddIfChanged(*part.enabled_column, flags_);
      if (values_.size() == first) continue;
      components.push_back(index);
      if (binding.components[index].type == &TypeOf<Position>())
        axes_.assign(values_.begin() + static_cast<ptrdiff_t>(first), values_.end());
    }
    has_more_ = !flags_.empty() || !from.held.empty() || !to.held.empty() || !to.buffers.empty();
  }

  bool ValuesDiffer(uint32_t from_row, uint32_t to_row) const {
    return std::ranges::any_of(values_,
                               [&](const ColumnPair& pair) { return pair.Differs(from_row, to_row); });
  }
  // Apart from teleports.
  bool IsIrregular(uint32_t from_row, uint32_t to_row) const {
    if (!has_more_) return false;
    for (uint32_t buffer = 0; buffer < to_.buffers.size(); ++buffer) {
      if (!std::ranges::equal(from_.Items(buffer, from_row), to_.Items(buffer, to_row))) return true;
    }
    return from_.IsHeld(from_row) != to_.IsHeld(to_row) ||
           std::ranges::any_of(flags_,
                               [&](const ColumnPair& pair) { return pair.Differs(from_row, to_row); });
  }
  // It errs towards yes, and leaves the exact answer to the plain path.
  bool MayTeleport(uint32_t from_row, uint32_t to_row, Fixed max_step) const {
    const auto most = static_cast<uint64_t>(std::max(max_step, Fixed()).raw());
    uint64_t sum = 0;
    for (const ColumnPair& axis : axes_) {
      const uint64_t gap = Gap(axis.from.Restored(from_row), axis.to.Restored(to_row));
      if (gap >> 31 != 0) return true;
      sum += gap * gap;
    }
    return most >> 32 == 0 && sum > most * most;
  }

  // Those with a value that may differ.
  std::vector<uint32_t> components;

 private:
  void AddIfChanged(uint32_t column, std::vector<ColumnPair>& pairs) const {
    const bool is_same =
        from_.columns[column] == to_.columns[column] && (from_.ids == to_.ids || !to_.columns[column]);
    if (!is_same) pairs.push_back({{from_, column}, {to_, column}});
  }

  const GhostSection& from_;
  const GhostSection& to_;
  std::vector<ColumnPair> values_;
  std::vector<ColumnPair> axes_;
  std::vector<ColumnPair> flags_;
  bool has_more_ = false;
};

// Writes one component of some ghosts from a section, blended towards another. It works on a block of ghosts
// at a time, a column after a column.
TACTUS_FLATTEN void WriteComponent(const GhostBinding& binding, const GhostBinding::Component& component,
                                   const GhostSection& shown, const GhostSection& toward, Fixed weight,
                                   std::span<const Keyframe::Mover> rows, GhostBatch::Members members,
                                   Mirror& mirror) {
  if (rows.empty()) return;
  constexpr size_t kMostRows = 128;
  const GhostLayout::Part& part = PartOf(shown, component);
  const size_t stride = part.initial.size();
  const size_t block_rows = std::clamp<size_t>(8 * kMostRows / stride, 1, std::min(kMostRows, rows.size()));
  std::vector<Lane> lanes(part.initial.begin(), part.initial.end());
  std::vector<ColumnPair> columns;
  for (uint32_t index = part.first_column; index < part.first_column + part.column_count; ++index) {
    const ColumnPair pair{{shown, index}, {toward, index}};
    lanes[pair.from.lane()] = pair.from.Restored(0);
    if (shown.columns[index] || toward.columns[index]) columns.push_back(pair);
  }
  // The first half is for the block's ghosts, and the second for what they are blended towards.
  lanes.resize(2 * block_rows * stride);
  for (size_t at = stride; at < lanes.size(); ++at) lanes[at] = lanes[at - stride];
  Lane* const others = lanes.data() + block_rows * stride;
  std::vector<BlendedLane> blended = component.blended;
  std::erase_if(blended, [&](const BlendedLane& one) {
    const auto is_its = [&](const ColumnPair& pair) { return pair.from.lane() == one.lane; };
    return weight == 0 || std::ranges::none_of(columns, is_its);
  });

  const Entity* const ids = shown.ids->data();
  std::array<Entity, kMostRows> ghosts;
  std::array<uint32_t, kMostRows> from_rows;
  std::array<uint32_t, kMostRows> to_rows;
  for (auto next = rows.begin(); next != rows.end();) {
    size_t count = 0;
    for (; next != rows.end() && count < block_rows; ++next) {
      const auto [from, to] = *next;
      const Entity ghost = ids[from];
      ghosts[count] = ghost;
      from_rows[count] = from;
      to_rows[count] = to;
      count += members[ghost.slot()];
    }
    for (const auto& [from, to] : columns) {
      from.Read(std::span(from_rows).first(count), lanes.data(), stride);
      if (!blended.empty()) to.Read(std::span(to_rows).first(count), others, stride);
    }
    Blend(blended, others, weight, lanes.data(), count, stride);
    mirror.Write(std::span(ghosts).first(count), binding, component, lanes.data());
  }
}

}  // namespace

bool GhostBatch::Suits(const GhostLayout& layout) {
  return layout.key().domain == Domain::kGame && !layout.key().predicted &&
         layout.FindPart(TypeOf<PredictionContext>()) == nullptr;
}

TACTUS_FLATTEN void GhostBatch::Receive(Keyframe next, Fixed max_step, Members members,
                                        FunctionRef<void(uint32_t, uint32_t, bool)> on_row) {
  Keyframe& step = received_.emplace(std::move(next));
  const GhostSection& to = *step.section;
  const Keyframe& before = keyframes_.back();
  if (ShareEverything(*before.section, to)) return;
  SectionDiff diff(binding_, *before.section, to);
  step.movers.reserve(before.movers.size());
  PairRows(*before.section->ids, *to.ids, [&](uint32_t old_row, uint32_t row) {
    if (old_row == kNoRow || row == kNoRow || diff.IsIrregular(old_row, row))
      return on_row(old_row, row, false);
    if (!diff.ValuesDiffer(old_row, row)) return;
    if (to.IsHeld(row) || diff.MayTeleport(old_row, row, max_step)) return on_row(old_row, row, false);
    step.movers.push_back({old_row, row});
    if (members[(*to.ids)[row].slot()] == 0) on_row(old_row, row, true);
  });
  step.changed_components = std::move(diff.components);
}

void GhostBatch::Join(const Keyframe& before, const Keyframe& first, Keyframe& second) {
  // Every row counts as a mover. Only those of members are read, and each of their steps is regular.
  second.movers.clear();
  PairRows(*before.section->ids, *second.section->ids, [&](uint32_t old_row, uint32_t row) {
    if (old_row != kNoRow && row != kNoRow) second.movers.push_back({old_row, row});
  });
  for (const uint32_t index : first.changed_components) {
    if (std::ranges::count(second.changed_components, index) == 0) second.changed_components.push_back(index);
  }
}

bool GhostBatch::Commit() {
  if (!received_) return false;
  keyframes_.push_back(*std::move(received_));
  received_.reset();
  if (keyframes_.size() > GhostHistory::kMaxSamples) {
    // The oldest that waits is dropped, and its step is joined to the next.
    const auto dropped = keyframes_.begin() + static_cast<ptrdiff_t>(current_) + 1;
    Join(dropped[-1], dropped[0], dropped[1]);
    keyframes_.erase(dropped);
  }
  return true;
}

void GhostBatch::Show(Fixed time, Fixed max_extrapolation, Members members, Mirror& mirror) {
  size_t current = keyframes_.size() - 1;
  while (current > 0 && Fixed(keyframes_[current].tick) > time) --current;
  const Keyframe& shown = keyframes_[current];
  const Fixed elapsed = time - Fixed(shown.tick);
  const Keyframe* const next =
      elapsed > 0 && current + 1 < keyframes_.size() ? &keyframes_[current + 1] : nullptr;
  for (size_t step = 1; step <= current; ++step) {
    if (keyframes_[step].number > settled_)
      Settle(keyframes_[step], step == current ? next : nullptr, members, mirror);
  }
  settled_ = shown.number;

  if (next != nullptr) {
    Draw(*next, shown, *next, next->movers, elapsed / (next->tick - shown.tick), members, mirror);
  } else if (elapsed > 0 && current > 0 && max_extrapolation > 0) {
    const Keyframe& before = keyframes_[current - 1];
    scratch_.clear();
    for (const auto [from, to] : shown.movers) scratch_.push_back({to, from});
    const Fixed weight = -(std::min(elapsed, max_extrapolation) / (shown.tick - before.tick));
    Draw(shown, shown, before, scratch_, weight, members, mirror);
    // What was extrapolated must be taken back.
    settled_ = before.number;
  }
  // One earlier keyframe stays, to extrapolate from.
  for (; current > 1; --current) keyframes_.pop_front();
  current_ = current;
}

void GhostBatch::Draw(const Keyframe& step, const Keyframe& shown, const Keyframe& toward,
                      std::span<const Mover> rows, Fixed weight, Members members, Mirror& mirror) const {
  for (const uint32_t index : step.changed_components) {
    const GhostBinding::Component& component = binding_.components[index];
    if (!component.blended.empty())
      WriteComponent(binding_, component, *shown.section, *toward.section, weight, rows, members, mirror);
  }
}

void GhostBatch::Settle(const Keyframe& step, const Keyframe* drawn, Members members, Mirror& mirror) {
  for (const uint32_t index : step.changed_components) {
    const GhostBinding::Component& component = binding_.components[index];
    const bool is_drawn = drawn != nullptr && !component.blended.empty() &&
                          std::ranges::count(drawn->changed_components, index) > 0;
    std::span<const Mover> later = is_drawn ? std::span(drawn->movers) : std::span<const Mover>();
    scratch_.clear();
    for (const Mover& mover : step.movers) {
      while (!later.empty() && later.front().from < mover.to) later = later.subspan(1);
      if (later.empty() || later.front().from != mover.to) scratch_.push_back({mover.to, mover.to});
    }
    WriteComponent(binding_, component, *step.section, *step.section, Fixed(), scratch_, members, mirror);
  }
}

}  // namespace tactus::internal
