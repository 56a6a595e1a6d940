#include "sim/ghosts/codec/section_reader.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/ecs/storage/id_pool.h"

namespace tactus::internal {

bool SectionReader::Spend(uint64_t values, BitReader& in) {
  if (in.ok() && values > values_left_) {
    over_budget_ = true;
    in.Fail();
  }
  if (in.ok()) values_left_ -= static_cast<size_t>(values);
  return in.ok();
}

std::shared_ptr<const GhostSection> SectionReader::Read(std::shared_ptr<const GhostLayout> layout,
                                                        const SectionBaselines& baselines, BitReader& in,
                                                        GhostUpdate& update) {
  const auto section = std::make_shared<GhostSection>(GhostSection{.layout = std::move(layout)});
  section_ = section.get();
  in_ = &in;
  const bool routine = baselines.sections[1] != nullptr && in.Flag();
  if (!routine && in.Flag()) {
    ReadMembership(baselines, update);
  } else if (baselines.sections[0] != nullptr) {
    section->ids = baselines.sections[0]->ids;
  } else {
    in.Fail();
  }
  if (!in.ok() || section->ids->empty() || !Spend(section->size() + section->layout->columns().size(), in))
    return nullptr;
  section->columns.resize(section->layout->columns().size());
  section->buffers.resize(section->layout->buffers().size());
  model_.Prepare(*section, baselines);
  if (routine && !model_.IsSteady()) return in.Fail(), nullptr;
  ReadChanges(routine);
  ReadValues();
  return in.ok() ? section : nullptr;
}

void SectionReader::ReadMembership(const SectionBaselines& baselines, GhostUpdate& update) {
  const GhostSection* old = baselines.sections[0];
  staying_.clear();
  if (old != nullptr) {
    in_->Rows(rows_, old->size());
    auto next = old->ids->begin();
    for (const uint32_t row : rows_) {
      const auto gone = old->ids->begin() + row;
      staying_.insert(staying_.end(), next, gone);
      next = gone + 1;
      if (in_->Flag()) update.left_view.push_back(*gone);
    }
    staying_.insert(staying_.end(), next, old->ids->end());
  }
  ReadArrivals(baselines, update);

  const auto ids = std::make_shared<std::vector<Entity>>();
  ids->reserve(staying_.size() + arrivals_.size());
  std::ranges::merge(staying_, arrivals_, std::back_inserter(*ids), std::less(), &Entity::slot,
                     &Entity::slot);
  if (std::ranges::adjacent_find(*ids, std::equal_to(), &Entity::slot) != ids->end()) in_->Fail();
  section_->ids = ids;
  if (old == nullptr) return;
  in_->Rows(rows_, section_->size());
  if (!rows_.empty()) section_->held.resize(ids->size());
  for (const uint32_t row : rows_) section_->held[row] = 1;
}

void SectionReader::ReadArrivals(const SectionBaselines& baselines, GhostUpdate& update) {
  arrivals_.clear();
  const size_t count = in_->Count();
  if (count == 0 || !Spend(count, *in_)) return;
  const GhostSection* old = baselines.sections[0];
  uint64_t next = old != nullptr && in_->Flag() ? old->ids->back().slot() + 1 : 0;
  const auto k = static_cast<int>(in_->AtMost(32, 1));
  const bool reused = in_->Flag();
  while (arrivals_.size() < count && in_->ok()) {
    next += in_->AtMost(IdPool::kMaxSlots, k);
    if (next == 0 || next >= IdPool::kMaxSlots) in_->Fail();
    const auto generation = static_cast<uint32_t>(reused ? in_->AtMost(Entity::kMaxGeneration, 2) : 0);
    arrivals_.emplace_back(section_->layout->key().domain, static_cast<uint32_t>(next++), generation);
  }
  if (!in_->Flag()) return;
  for (const Entity ghost : arrivals_) {
    const auto age_code = static_cast<int64_t>(in_->AtMost(static_cast<uint64_t>(baselines.ticks[0]) + 1));
    if (age_code != 0) update.spawned.push_back({ghost, baselines.ticks[0] - (age_code - 1)});
  }
}

void SectionReader::ReadChanges(bool routine) {
  changed_.clear();
  for (const GhostLayout::Field& field : section_->layout->fields()) {
    const bool any = !routine && in_->Flag();
    if (field.buffer) changed_.push_back(any);
    for (const GhostLayout::Channel channel : ChannelsOf(*section_->layout, field)) {
      changed_.push_back(routine ? model_.ChangedLastTime(channel)
                                 : any && (field.channel_count == 1 || in_->Flag()));
    }
  }
}

void SectionReader::ReadValues() {
  auto changed = changed_.begin();
  for (const GhostLayout::Field& field : section_->layout->fields()) {
    if (!in_->ok()) return;
    if (field.buffer) ReadBuffer(*field.buffer, *changed++ != 0);
    for (const GhostLayout::Channel channel : ChannelsOf(*section_->layout, field))
      *changed++ != 0 ? ReadChannel(channel) : KeepChannel(channel);
  }
}

void SectionReader::KeepChannel(GhostLayout::Channel channel) {
  const GhostSection* old = model_.baselines().sections[0];
  for (uint32_t column = channel.first_column; column < channel.first_column + channel.width; ++column) {
    // A shared column counts too, so that a snapshot cannot grow without end over many messages.
    if (old == nullptr || old->columns[column] == nullptr || !Spend(section_->size(), *in_)) continue;
    if (model_.SameIds(0)) {
      section_->columns[column] = old->columns[column];
      continue;
    }
    const auto values = std::make_shared_for_overwrite<Lane[]>(section_->size());
    for (uint32_t row = 0; row < section_->size(); ++row) values[row] = model_.OldValue(column, row);
    section_->columns[column] = values;
  }
}

void SectionReader::ReadChannel(GhostLayout::Channel channel) {
  if (!Spend(uint64_t{section_->size()} * channel.width, *in_)) return;
  std::array<Lane*, kMaxChannelWidth> columns{};
  for (uint32_t axis = 0; axis < channel.width; ++axis) {
    const auto values = std::make_shared_for_overwrite<Lane[]>(section_->size());
    section_->columns[channel.first_column + axis] = values;
    columns[axis] = values.get();
    for (uint32_t row = 0; row < section_->held.size(); ++row)
      values[row] = model_.OldValue(channel.first_column + axis, row);
  }
  for (const RowGroup group : kRowGroups) {
    const std::span<const uint32_t> rows = model_.rows(group);
    if (rows.empty()) continue;
    const ChannelInput input = InputOf(model_, *section_->layout, channel, group);
    if (rows.size() == section_->size()) return coder_.Read(input, columns, *in_);
    std::array<Lane*, kMaxChannelWidth> scattered{};
    for (uint32_t axis = 0; axis < channel.width; ++axis) {
      scattered_[axis].resize(rows.size());
      scattered[axis] = scattered_[axis].data();
    }
    coder_.Read(input, scattered, *in_);
    for (uint32_t axis = 0; axis < channel.width; ++axis) {
      for (size_t i = 0; i < rows.size(); ++i) columns[axis][rows[i]] = scattered[axis][i];
    }
  }
}

void SectionReader::ReadBuffer(uint32_t buffer, bool changed) {
  const GhostSection* old = model_.baselines().sections[0];
  if (!changed && (old == nullptr || old->buffers[buffer] == nullptr)) return;
  if (!changed && model_.SameIds(0)) {
    if (Spend(section_->size() + old->buffers[buffer]->lanes.size(), *in_))
      section_->buffers[buffer] = old->buffers[buffer];
    return;
  }
  rows_.clear();
  if (changed) in_->Rows(rows_, section_->size());
  const std::vector<GhostLayout::Column>& item = section_->layout->buffers()[buffer].item;
  const auto items = std::make_shared<GhostItems>();
  std::vector<Lane>& lanes = items->lanes;
  auto next_changed = rows_.begin();
  for (uint32_t row = 0; row < section_->size(); ++row) {
    const std::span<const Lane> old_lanes = model_.OldItems(buffer, row);
    const bool is_sent = next_changed != rows_.end() && *next_changed == row;
    const uint64_t count = is_sent ? in_->AtMost(kMaxBufferItems) * item.size() : old_lanes.size();
    if (!Spend(count + 1, *in_)) return;
    if (is_sent) {
      ++next_changed;
      for (size_t at = 0; at < count && in_->ok(); ++at) {
        const Lane guess = PredictItemLane(item, old_lanes, std::span(lanes).last(at));
        lanes.push_back(
            WrapToBits(WrappingAdd(guess, UnZigZag(in_->Number())), item[at % item.size()].quantizer.bits()));
      }
    } else {
      lanes.insert(lanes.end(), old_lanes.begin(), old_lanes.end());
    }
    items->ends.push_back(static_cast<uint32_t>(lanes.size()));
  }
  section_->buffers[buffer] = items;
}

}  // namespace tactus::internal
