#include "sim/ghosts/codec/section_writer.h"

#include <algorithm>
#include <bit>

#include "sim/base/bytes.h"

namespace tactus {

using internal::RowGroup;

void SectionWriter::Begin(const GhostSection& section, const internal::SectionBaselines& baselines,
                          const GhostFates& fates) {
  section_ = &section;
  outline_.Clear();
  values_.Clear();
  next_field_ = 0;
  model_.Prepare(section, baselines);
  changed_ = !model_.SameIds(0) || !section.held.empty();
  routine_ = model_.IsSteady();
  if (outline_.Flag(changed_)) WriteMembership(fates);
}

void SectionWriter::Finish(internal::BitWriter& out) const {
  if (model_.baselines().sections[1] == nullptr || !out.Flag(routine_)) out.Append(outline_);
  out.Append(values_);
}

void SectionWriter::WriteMembership(const GhostFates& fates) {
  const GhostSection* old = model_.baselines().sections[0];
  if (old != nullptr) {
    rows_.clear();
    PairRows(*old->ids, *section_->ids, [&](uint32_t old_row, uint32_t row) {
      if (row == kNoRow) rows_.push_back(old_row);
    });
    outline_.Rows(rows_, old->size());
    for (const uint32_t row : rows_) outline_.Flag(fates.StillExists((*old->ids)[row]));
  }
  WriteArrivals(fates);
  if (old == nullptr) return;
  rows_.clear();
  for (uint32_t row = 0; row < section_->held.size(); ++row) {
    if (section_->IsHeld(row)) rows_.push_back(row);
  }
  outline_.Rows(rows_, section_->size());
}

void SectionWriter::WriteArrivals(const GhostFates& fates) {
  const std::span<const uint32_t> rows = model_.rows(RowGroup::kNew);
  const std::vector<Entity>& ids = *section_->ids;
  outline_.Number(rows.size());
  if (rows.empty()) return;

  // New slots often follow the last old one.
  const GhostSection* old = model_.baselines().sections[0];
  const uint32_t after_old = old == nullptr ? 0 : old->ids->back().slot() + 1;
  uint32_t next = old != nullptr && outline_.Flag(ids[rows.front()].slot() >= after_old) ? after_old : 0;
  const int k =
      static_cast<int>(std::bit_width((ids[rows.back()].slot() + 1 - next - rows.size()) / rows.size() / 2));
  outline_.Number(static_cast<uint64_t>(k), 1);
  const bool reused =
      outline_.Flag(std::ranges::any_of(rows, [&](uint32_t row) { return ids[row].generation() != 0; }));
  for (const uint32_t row : rows) {
    outline_.Number(ids[row].slot() - next, k);
    if (reused) outline_.Number(ids[row].generation(), 2);
    next = ids[row].slot() + 1;
  }

  const int64_t now = model_.baselines().ticks[0];
  const auto age_code = [&](uint32_t row) -> uint64_t {
    const std::optional<int64_t> tick = fates.SpawnTick(ids[row]);
    if (!tick || !ArrivesAsSpawn(model_.baselines().newest, now, ids[row], *tick)) return 0;
    return static_cast<uint64_t>(1 + now - std::min(*tick, now));
  };
  if (!outline_.Flag(std::ranges::any_of(rows, age_code))) return;
  for (const uint32_t row : rows) outline_.Number(age_code(row));
}

void SectionWriter::WriteUnchangedField() {
  if (fields_left() == 0) return;
  const GhostLayout::Field& field = layout().fields()[next_field_++];
  outline_.Flag(false);
  for (const GhostLayout::Channel channel : internal::ChannelsOf(layout(), field)) NoteChange(channel, false);
}

void SectionWriter::WriteRemainingFields() {
  const std::span<const GhostLayout::Field> fields = layout().fields();
  const bool steady = model_.IsSteady();
  while (next_field_ < fields.size()) {
    // Most fields have changed neither now nor last time, and take only a 0 in the outline.
    size_t next = next_field_;
    while (steady && next < fields.size() && IsShared(fields[next])) ++next;
    if (next > next_field_) outline_.Zeros(next - next_field_);
    next_field_ = next;
    WriteField();
  }
}

bool SectionWriter::IsShared(const GhostLayout::Field& field) const {
  if (field.buffer) return false;
  const auto channels = internal::ChannelsOf(layout(), field);
  const auto& olds = model_.baselines().sections;
  for (uint32_t column = channels.front().first_column;
       column < channels.back().first_column + channels.back().width; ++column) {
    const GhostColumn& own = section_->columns[column];
    if (own != olds[0]->columns[column] || own != olds[1]->columns[column]) return false;
  }
  return true;
}

void SectionWriter::WriteField() {
  if (fields_left() == 0) return;
  const GhostLayout::Field& field = layout().fields()[next_field_++];
  if (field.buffer) return WriteBuffer(*field.buffer);
  const auto channels = internal::ChannelsOf(layout(), field);
  const auto channel_changed = [this](GhostLayout::Channel channel) { return ChannelChanged(channel); };
  const bool any = outline_.Flag(std::ranges::any_of(channels, channel_changed));
  changed_ = changed_ || any;
  for (const GhostLayout::Channel channel : channels) {
    const bool changed = any && (channels.size() == 1 || outline_.Flag(ChannelChanged(channel)));
    NoteChange(channel, changed);
    if (changed) WriteChannel(channel);
  }
}

void SectionWriter::NoteChange(GhostLayout::Channel channel, bool changed) {
  routine_ = routine_ && changed == model_.ChangedLastTime(channel);
}

bool SectionWriter::ChannelChanged(GhostLayout::Channel channel) const {
  const GhostSection* old = model_.baselines().sections[0];
  for (uint32_t column = channel.first_column; column < channel.first_column + channel.width; ++column) {
    const GhostColumn& values = section_->columns[column];
    if (values == nullptr && (old == nullptr || old->columns[column] == nullptr)) continue;
    if (model_.SameIds(0) && values != nullptr && old->columns[column] != nullptr) {
      if (values != old->columns[column] &&
          !internal::SameLanes(values.get(), old->columns[column].get(), section_->size()))
        return true;
      continue;
    }
    for (uint32_t row = 0; row < section_->size(); ++row) {
      if (section_->Value(column, row) != model_.OldValue(column, row)) return true;
    }
  }
  return false;
}

void SectionWriter::WriteChannel(GhostLayout::Channel channel) {
  for (const RowGroup group : internal::kRowGroups) {
    const std::span<const uint32_t> rows = model_.rows(group);
    if (rows.empty()) continue;
    if (group != RowGroup::kNew && rows.size() <= internal::kMaxFewRows) {
      WriteFewRows(model_, layout(), channel, group, values_);
      continue;
    }
    std::array<const Lane*, internal::kMaxChannelWidth> values{};
    for (uint32_t axis = 0; axis < channel.width; ++axis) {
      const GhostColumn& column = section_->columns[channel.first_column + axis];
      if (column != nullptr && rows.size() == section_->size()) {
        values[axis] = column.get();
        continue;
      }
      std::vector<Lane>& gathered = gathered_[axis];
      gathered.assign(rows.size(), layout().columns()[channel.first_column + axis].initial);
      if (column != nullptr)
        std::ranges::transform(rows, gathered.begin(),
                               [own = column.get()](uint32_t row) { return own[row]; });
      values[axis] = gathered.data();
    }
    coder_.Write(InputOf(model_, layout(), channel, group), values, values_);
  }
}

void SectionWriter::WriteBuffer(uint32_t buffer) {
  const GhostSection* old = model_.baselines().sections[0];
  const bool shared = model_.SameIds(0) && old->buffers[buffer] == section_->buffers[buffer];
  rows_.clear();
  for (uint32_t row = 0; !shared && row < section_->size(); ++row) {
    if (!std::ranges::equal(section_->Items(buffer, row), model_.OldItems(buffer, row))) rows_.push_back(row);
  }
  if (!outline_.Flag(!rows_.empty())) return;
  changed_ = true;
  routine_ = false;
  values_.Rows(rows_, section_->size());
  const std::vector<GhostLayout::Column>& item = layout().buffers()[buffer].item;
  for (const uint32_t row : rows_) {
    const std::span<const Lane> lanes = section_->Items(buffer, row);
    const std::span<const Lane> old_lanes = model_.OldItems(buffer, row);
    values_.Number(lanes.size() / item.size());
    for (size_t at = 0; at < lanes.size(); ++at) {
      const Lane guess = internal::PredictItemLane(item, old_lanes, lanes.first(at));
      values_.Number(
          ZigZag(WrapToBits(WrappingSub(lanes[at], guess), item[at % item.size()].quantizer.bits())));
    }
  }
}

}  // namespace tactus
