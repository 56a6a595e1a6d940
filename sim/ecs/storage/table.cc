#include "sim/ecs/storage/table.h"

#include <cstring>
#include <new>
#include <utility>

#include "sim/base/prefetch.h"

namespace tactus::internal {
namespace {

constexpr std::align_val_t kSlabAlignment{Archetype::kColumnAlignment};
// Each slab doubles its table, up to this size.
constexpr uint32_t kMaxSlabChunks = 256;
// Columns would otherwise start at one offset in their pages, and compete for the same cache sets.
constexpr size_t kColumnGap = 9 * Archetype::kColumnAlignment;

}  // namespace

Table::Table(std::shared_ptr<const Archetype> archetype, uint32_t index)
    : archetype_(std::move(archetype)),
      column_of_(archetype_->columns_by_type()),
      columns_(archetype_->columns().data()),
      column_count_(static_cast<uint32_t>(archetype_->columns().size())),
      chunk_shift_(archetype_->chunk_shift()),
      row_mask_((1u << chunk_shift_) - 1),
      index_(index) {}

void Table::FreeSlab::operator()(std::byte* slab) const { ::operator delete(slab, kSlabAlignment); }

void Table::PrefetchLayout() const {
  if (size_ == 0) return;
  PrefetchAll(column_of_);
  PrefetchAll(std::span(columns_, column_count_));
  PrefetchAll(std::span(column_data_).first(column_count_));
  PrefetchAll(std::span(versions_).first(column_count_));
}

void Table::PrefetchFirstRow() const {
  for (uint32_t column = 0; size_ > 0 && column < column_count_; ++column) Prefetch(ColumnData(0, column));
}

void Table::AddSlab() {
  const size_t chunks = std::clamp(chunk_count_, 1u, kMaxSlabChunks);
  const size_t bytes = chunks * archetype_->chunk_bytes() + column_count_ * kColumnGap;
  std::byte* const slab =
      slabs_.emplace_back(static_cast<std::byte*>(::operator new(bytes, kSlabAlignment))).get();
  for (size_t chunk = 0; chunk < chunks; ++chunk) {
    for (uint32_t column = 0; column < column_count_; ++column) {
      std::byte* const start = slab + chunks * columns_[column].offset + column * kColumnGap;
      column_data_.push_back(start + (chunk * columns_[column].row_bytes << chunk_shift_));
    }
  }
  versions_.resize(column_data_.size());
  chunk_count_ += static_cast<uint32_t>(chunks);
}

void Table::RemoveRow(uint32_t row, WriteMark mark) {
  const uint32_t last = --size_;
  TouchRows(ChunkOf(last), mark);
  if (row == last) return;
  TouchRows(ChunkOf(row), mark);
  std::byte* const* const to = &column_data_[size_t{ChunkOf(row)} * column_count_];
  const std::byte* const* const from = &column_data_[size_t{ChunkOf(last)} * column_count_];
  const size_t to_row = row & row_mask_;
  const size_t from_row = last & row_mask_;
  for (uint32_t column = 0; column < column_count_; ++column) {
    const uint32_t bytes = columns_[column].row_bytes;
    CopyCell(to[column] + to_row * bytes, from[column] + from_row * bytes, bytes);
  }
}

void Table::CopyFrom(const Table& source, int64_t tick) {
  const uint32_t old_size = std::exchange(size_, source.size_);
  ForEachChunk(size_, [&](uint32_t chunk, uint32_t rows) {
    if (chunk == chunk_count_) AddSlab();
    // A spare chunk may still hold these very rows, but their return is a change.
    if (chunk << chunk_shift_ >= old_size) Touch(chunk, Archetype::kEntityColumn, {});
    CopyChunk(source, chunk, rows, tick);
  });
}

void Table::CopyChunk(const Table& source, uint32_t chunk, uint32_t rows, int64_t tick) {
  const auto differs = [&](uint32_t column) {
    return VersionOf(chunk, column).mark.stamp != source.VersionOf(chunk, column).mark.stamp;
  };
  const bool rows_differ = differs(Archetype::kEntityColumn);
  for (uint32_t column = 0; column < column_count_; ++column) {
    const WriteMark written = source.VersionOf(chunk, column).mark;
    if (!rows_differ && !differs(column)) {
      // The source may have been rewound to the bytes that this copy never left.
      int64_t& own_tick = VersionOf(chunk, column).mark.tick;
      own_tick = std::max(own_tick, written.tick);
      continue;
    }
    std::memcpy(ColumnData(chunk, column), source.ColumnData(chunk, column),
                size_t{rows} * columns_[column].row_bytes);
    Touch(chunk, column, {written.stamp, std::max(written.tick, tick)});
  }
}

}  // namespace tactus::internal
