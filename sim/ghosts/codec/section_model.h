// What the encoder and the decoder both work out from a section's ids and its baselines.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ghosts/model/ghost_layout.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

inline constexpr size_t kMaxBaselines = 3;
// A vector's axes.
inline constexpr size_t kMaxChannelWidth = 3;

// The same section in earlier snapshots, newest first. After a null, the rest are null too.
struct SectionBaselines {
  std::array<const GhostSection*, kMaxBaselines> sections{};
  // Of the snapshot, and then of each baseline. One that is missing repeats the one before.
  std::array<int64_t, kMaxBaselines + 1> ticks{};
  // The whole of the newest baseline, or null.
  const GhostSnapshot* newest = nullptr;

  friend bool operator==(const SectionBaselines&, const SectionBaselines&) = default;
};

// `baselines` is newest first. `likely` is as for GhostSnapshot::FindSection.
SectionBaselines BaselinesOf(const GhostLayoutKey& key, int64_t tick,
                             std::span<const GhostSnapshot* const> baselines, size_t likely = 0);

// How long a time has passed since the newest baseline, against the newer and the older step between the
// baselines. Each is rounded down, and is 0 if the step took no time.
struct TickRatios {
  static constexpr int kFractionBits = 8;

  static TickRatios Of(const SectionBaselines& baselines);

  int32_t newer = 0;
  int32_t older = 0;
};

// How one value has changed: since the newest baseline, and in the two steps that led to that.
struct LaneSteps {
  Lane actual;
  Lane newer;
  Lane older;
};

// None for a buffer.
inline std::span<const GhostLayout::Channel> ChannelsOf(const GhostLayout& layout,
                                                        const GhostLayout::Field& field) {
  if (field.buffer) return {};
  return layout.channels().subspan(field.first_channel, field.channel_count);
}

// Rows are coded in three groups, each with its own parameters.
enum class RowGroup : uint8_t {
  kNew,     // Against the prototype.
  kStill,   // Against the newest baseline: rows that were at rest, or have no second one.
  kMoving,  // Against a prediction from two or three baselines.
};
inline constexpr std::array kRowGroups = {RowGroup::kNew, RowGroup::kStill, RowGroup::kMoving};

// Reuse one, since it keeps its memory.
class SectionModel {
 public:
  // Reads the section's layout, ids and held flags. Both arguments must outlive its use.
  void Prepare(const GhostSection& section, const SectionBaselines& baselines);

  const SectionBaselines& baselines() const { return *baselines_; }
  TickRatios ratios() const { return ratios_; }
  // Held rows are in no group.
  std::span<const uint32_t> rows(RowGroup group) const { return rows_[static_cast<size_t>(group)]; }
  // Whether a baseline has exactly the section's ids.
  bool SameIds(size_t baseline) const { return same_ids_[baseline]; }
  // The row's place in a baseline, or kNoRow.
  uint32_t RowIn(size_t baseline, uint32_t row) const {
    return same_ids_[baseline]                         ? row
           : baselines_->sections[baseline] == nullptr ? kNoRow
                                                       : rows_in_[baseline][row];
  }

  // Whether the two newest baselines have exactly the section's ids, and it holds none of them.
  bool IsSteady() const { return same_ids_[0] && same_ids_[1] && section_->held.empty(); }
  // Whether those two differ in a channel. It must be steady.
  bool ChangedLastTime(GhostLayout::Channel channel) const;

  // What a column or a buffer is if it did not change: the newest baseline's, and the prototype's for new
  // rows.
  Lane OldValue(uint32_t column, uint32_t row) const;
  std::span<const Lane> OldItems(uint32_t buffer, uint32_t row) const;
  // What a chain of new rows starts from: the newest baseline's last row, or the prototype.
  Lane ChainStart(uint32_t column) const;

  // A column's values in each baseline, for the rows of a group. Only moving rows have older ones.
  // They last until the next call with that `axis`.
  using History = std::array<const Lane*, kMaxBaselines>;
  History HistoryOf(RowGroup group, uint32_t column, size_t axis);
  // The same as differences, which wrap as the column does, one for each row of a group that is not kNew. It
  // reads the section's values. The earlier steps of a still row are 0.
  void StepsOf(RowGroup group, uint32_t column, LaneSteps* steps) const;

 private:
  void MatchRows(size_t baseline);
  void GroupRows();
  // Whether a baseline has a value of the row from its own tick.
  bool IsSampled(size_t baseline, uint32_t row) const {
    const uint32_t old_row = RowIn(baseline, row);
    return old_row != kNoRow && !baselines_->sections[baseline]->IsHeld(old_row);
  }
  // Takes out of resting_ the rows whose two newest baselines differ in a column.
  void KeepResting(uint32_t column);
  const Lane* Gather(size_t baseline, std::span<const uint32_t> rows, uint32_t column,
                     std::vector<Lane>& scratch) const;

  const GhostSection* section_ = nullptr;
  const SectionBaselines* baselines_ = nullptr;
  TickRatios ratios_;
  std::array<bool, kMaxBaselines> same_ids_{};
  std::array<std::vector<uint32_t>, kMaxBaselines> rows_in_;
  std::array<std::vector<uint32_t>, kRowGroups.size()> rows_;
  std::vector<uint32_t> with_history_;
  std::vector<uint32_t> resting_;
  // Places among the moving rows of those that have no third baseline.
  std::vector<uint32_t> short_history_;
  std::array<std::array<std::vector<Lane>, kMaxBaselines>, kMaxChannelWidth> gathered_;
};

// The guess for the lane of a buffer that follows `known`: the baseline's lane in that place, or else
// the previous item's, or else a default item's.
inline Lane PredictItemLane(std::span<const GhostLayout::Column> item, std::span<const Lane> old_lanes,
                            std::span<const Lane> known) {
  const size_t at = known.size();
  return at < old_lanes.size() ? old_lanes[at]
         : at >= item.size()   ? known[at - item.size()]
                               : item[at].initial;
}

}  // namespace tactus::internal
