#include "sim/ghosts/codec/section_model.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace tactus::internal {

SectionBaselines BaselinesOf(const GhostLayoutKey& key, int64_t tick,
                             std::span<const GhostSnapshot* const> baselines, size_t likely) {
  SectionBaselines found;
  found.ticks.fill(tick);
  if (!baselines.empty()) found.newest = baselines[0];
  for (size_t i = 0; i < baselines.size(); ++i) {
    found.sections[i] = baselines[i]->FindSection(key, likely);
    // A section that is new still needs the newest baseline's tick, to date its spawns.
    if (found.sections[i] != nullptr || i == 0)
      std::fill(found.ticks.begin() + 1 + i, found.ticks.end(), baselines[i]->tick);
    if (found.sections[i] == nullptr) break;
  }
  return found;
}

TickRatios TickRatios::Of(const SectionBaselines& baselines) {
  constexpr int64_t kMaxTicks = int64_t{1} << 20;
  constexpr int64_t kMaxRatio = 64;
  const auto& ticks = baselines.ticks;
  const int64_t age = std::min(ticks[0] - ticks[1], kMaxTicks);
  const auto ratio = [&](int64_t gap) -> int32_t {
    if (gap == 0) return 0;
    return std::min((age << kFractionBits) / std::min(gap, kMaxTicks), kMaxRatio << kFractionBits);
  };
  const int32_t newer = ratio(ticks[1] - ticks[2]);
  return {newer, ticks[2] == ticks[3] ? newer : ratio(ticks[2] - ticks[3])};
}

void SectionModel::Prepare(const GhostSection& section, const SectionBaselines& baselines) {
  section_ = &section;
  baselines_ = &baselines;
  ratios_ = TickRatios::Of(baselines);
  for (size_t baseline = 0; baseline < kMaxBaselines; ++baseline) MatchRows(baseline);
  GroupRows();
}

void SectionModel::MatchRows(size_t baseline) {
  const GhostSection* old = baselines_->sections[baseline];
  same_ids_[baseline] = old != nullptr && (old->ids == section_->ids || *old->ids == *section_->ids);
  if (old == nullptr || same_ids_[baseline]) return;
  rows_in_[baseline].resize(section_->size());
  uint32_t* const rows_in = rows_in_[baseline].data();
  PairRows(*section_->ids, *old->ids, [rows_in](uint32_t row, uint32_t old_row) {
    if (row != kNoRow) rows_in[row] = old_row;
  });
}

void SectionModel::GroupRows() {
  auto& [fresh, still, moving] = rows_;
  fresh.clear();
  still.clear();
  short_history_.clear();
  const auto& olds = baselines_->sections;
  const auto whole = [&](size_t baseline) { return same_ids_[baseline] && olds[baseline]->held.empty(); };

  if (section_->held.empty() && whole(0) && whole(1)) {
    with_history_.resize(section_->size());
    std::iota(with_history_.begin(), with_history_.end(), 0u);
  } else {
    with_history_.clear();
    for (uint32_t row = 0; row < section_->size(); ++row) {
      if (section_->IsHeld(row)) continue;
      (RowIn(0, row) == kNoRow                  ? fresh
       : IsSampled(0, row) && IsSampled(1, row) ? with_history_
                                                : still)
          .push_back(row);
    }
  }

  resting_ = with_history_;
  if (!resting_.empty()) {
    const bool aligned = same_ids_[0] && same_ids_[1];
    const std::span<const GhostColumn> newer = olds[0]->columns, older = olds[1]->columns;
    for (uint32_t column = 0; column < newer.size(); ++column) {
      if (newer[column] == older[column] && (aligned || newer[column] == nullptr)) continue;
      KeepResting(column);
      if (resting_.empty()) break;
    }
  }
  moving.clear();
  if (resting_.empty()) {
    moving.swap(with_history_);
  } else if (still.empty() && resting_.size() == with_history_.size()) {
    still.swap(resting_);
  } else {
    std::ranges::set_difference(with_history_, resting_, std::back_inserter(moving));
    with_history_.clear();
    std::ranges::merge(still, resting_, std::back_inserter(with_history_));
    still.swap(with_history_);
  }
  for (uint32_t i = 0; !whole(2) && i < moving.size(); ++i) {
    if (!IsSampled(2, moving[i])) short_history_.push_back(i);
  }
}

void SectionModel::KeepResting(uint32_t column) {
  const GhostSection& newer = *baselines_->sections[0];
  const GhostSection& older = *baselines_->sections[1];
  const GhostColumn& a = newer.columns[column];
  const GhostColumn& b = older.columns[column];
  if (!same_ids_[0] || !same_ids_[1] || a == nullptr || b == nullptr) {
    std::erase_if(resting_, [&](uint32_t row) {
      return newer.Value(column, RowIn(0, row)) != older.Value(column, RowIn(1, row));
    });
    return;
  }
  // Without a branch, since rest is hard to predict.
  const Lane* const newer_values = a.get();
  const Lane* const older_values = b.get();
  uint32_t* kept = resting_.data();
  for (const uint32_t row : resting_) {
    *kept = row;
    kept += newer_values[row] == older_values[row] ? 1 : 0;
  }
  resting_.resize(static_cast<size_t>(kept - resting_.data()));
}

bool SectionModel::ChangedLastTime(GhostLayout::Channel channel) const {
  for (uint32_t column = channel.first_column; column < channel.first_column + channel.width; ++column) {
    const GhostColumn& a = baselines_->sections[0]->columns[column];
    const GhostColumn& b = baselines_->sections[1]->columns[column];
    if (a == b) continue;
    const auto is_initial = [&](Lane value) { return value == section_->layout->columns()[column].initial; };
    const std::span<const Lane> values((a != nullptr ? a : b).get(), section_->size());
    if (a != nullptr && b != nullptr ? !SameLanes(a.get(), b.get(), values.size())
                                     : !std::ranges::all_of(values, is_initial))
      return true;
  }
  return false;
}

Lane SectionModel::ChainStart(uint32_t column) const {
  const GhostSection* old = baselines_->sections[0];
  return old == nullptr ? section_->layout->columns()[column].initial : old->Value(column, old->size() - 1);
}

Lane SectionModel::OldValue(uint32_t column, uint32_t row) const {
  const uint32_t old_row = RowIn(0, row);
  return old_row == kNoRow ? section_->layout->columns()[column].initial
                           : baselines_->sections[0]->Value(column, old_row);
}

std::span<const Lane> SectionModel::OldItems(uint32_t buffer, uint32_t row) const {
  const uint32_t old_row = RowIn(0, row);
  return old_row == kNoRow ? section_->layout->buffers()[buffer].initial
                           : baselines_->sections[0]->Items(buffer, old_row);
}

const Lane* SectionModel::Gather(size_t baseline, std::span<const uint32_t> rows, uint32_t column,
                                 std::vector<Lane>& scratch) const {
  const GhostSection* old = baselines_->sections[baseline];
  if (old == nullptr || old->columns[column] == nullptr) {
    scratch.assign(rows.size(), section_->layout->columns()[column].initial);
    return scratch.data();
  }
  const Lane* const values = old->columns[column].get();
  if (same_ids_[baseline] && rows.size() == old->size() && (baseline < 2 || short_history_.empty()))
    return values;
  scratch.resize(rows.size());
  Lane* const out = scratch.data();
  if (same_ids_[baseline]) {
    for (size_t i = 0; i < rows.size(); ++i) out[i] = values[rows[i]];
  } else {
    // kNoRow reads the last row, and the caller replaces that value.
    const uint32_t* const rows_in = rows_in_[baseline].data();
    const uint32_t last = old->size() - 1;
    for (size_t i = 0; i < rows.size(); ++i) out[i] = values[std::min(rows_in[rows[i]], last)];
  }
  return out;
}

SectionModel::History SectionModel::HistoryOf(RowGroup group, uint32_t column, size_t axis) {
  auto& scratch = gathered_[axis];
  if (group == RowGroup::kNew) {
    scratch[0].assign(rows(group).size(), section_->layout->columns()[column].initial);
    return {scratch[0].data()};
  }
  History history{Gather(0, rows(group), column, scratch[0])};
  if (group == RowGroup::kStill) return history;
  history[1] = Gather(1, rows(group), column, scratch[1]);
  history[2] = Gather(2, rows(group), column, scratch[2]);
  // Without a third baseline, the older step is taken to equal the newer.
  for (const uint32_t i : short_history_)
    scratch[2][i] = WrappingSub(history[1][i], WrappingSub(history[0][i], history[1][i]));
  return history;
}

void SectionModel::StepsOf(RowGroup group, uint32_t column, LaneSteps* steps) const {
  const GhostLayout::Column& format = section_->layout->columns()[column];
  const auto step = [bits = format.quantizer.bits()](Lane to, Lane from) {
    return WrapToBits(WrappingSub(to, from), bits);
  };
  const auto value = [initial = format.initial](const Lane* values, uint32_t row) {
    return values == nullptr ? initial : values[row];
  };
  const auto values_in = [column](const GhostSection* section) {
    return section == nullptr ? nullptr : section->columns[column].get();
  };
  const Lane* const own = values_in(section_);
  const Lane* const newest = values_in(baselines_->sections[0]);
  if (group == RowGroup::kStill) {
    for (const uint32_t row : rows(group))
      *steps++ = {step(value(own, row), value(newest, RowIn(0, row))), 0, 0};
    return;
  }
  const Lane* const middle = values_in(baselines_->sections[1]);
  const Lane* const oldest = values_in(baselines_->sections[2]);
  for (const uint32_t row : rows(group)) {
    const Lane last = value(newest, RowIn(0, row));
    const Lane before = value(middle, RowIn(1, row));
    const Lane newer = step(last, before);
    const bool has_third = short_history_.empty() || IsSampled(2, row);
    *steps++ = {step(value(own, row), last), newer,
                has_third ? step(before, value(oldest, RowIn(2, row))) : newer};
  }
}

}  // namespace tactus::internal
