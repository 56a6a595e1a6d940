#include "sim/ecs/storage/table.h"

#include <cstring>
#include <new>
#include <utility>

namespace tactus::internal {
namespace {

constexpr std::align_val_t kChunkAlignment{Archetype::kColumnAlignment};

}  // namespace

Table::Table(std::shared_ptr<const Archetype> archetype, uint32_t index)
    : archetype_(std::move(archetype)),
      columns_(archetype_->columns().data()),
      column_count_(static_cast<uint32_t>(archetype_->columns().size())),
      chunk_shift_(archetype_->chunk_shift()),
      row_mask_((1u << chunk_shift_) - 1),
      index_(index) {}

void Table::FreeChunk::operator()(std::byte* chunk) const { ::operator delete(chunk, kChunkAlignment); }

void Table::AddChunk() {
  chunks_.emplace_back(static_cast<std::byte*>(::operator new(archetype_->chunk_bytes(), kChunkAlignment)));
  versions_.resize(versions_.size() + column_count_);
}

void Table::RemoveRow(uint32_t row, WriteMark mark) {
  const uint32_t last = --size_;
  TouchRows(ChunkOf(last), mark);
  if (row == last) return;
  TouchRows(ChunkOf(row), mark);
  std::byte* const to = chunks_[ChunkOf(row)].get();
  const std::byte* const from = chunks_[ChunkOf(last)].get();
  const size_t to_row = row & row_mask_;
  const size_t from_row = last & row_mask_;
  for (const Column column : std::span(columns_, column_count_)) {
    CopyCell(to + column.offset + to_row * column.row_bytes,
             from + column.offset + from_row * column.row_bytes, column.row_bytes);
  }
}

void Table::CopyFrom(const Table& source, int64_t tick) {
  size_ = source.size_;
  ForEachChunk(size_, [&](uint32_t chunk, uint32_t rows) {
    if (chunk == chunks_.size()) AddChunk();
    CopyChunk(source, chunk, rows, tick);
  });
}

void Table::CopyChunk(const Table& source, uint32_t chunk, uint32_t rows, int64_t tick) {
  const auto differs = [&](uint32_t column) {
    return VersionOf(chunk, column).mark.stamp != source.VersionOf(chunk, column).mark.stamp;
  };
  const bool rows_differ = differs(Archetype::kEntityColumn);
  const bool in_one_block = rows_differ && rows == row_mask_ + 1;
  if (in_one_block) std::memcpy(chunks_[chunk].get(), source.chunks_[chunk].get(), archetype_->chunk_bytes());
  for (uint32_t column = 0; column < column_count_; ++column) {
    if (!rows_differ && !differs(column)) continue;
    if (!in_one_block) {
      std::memcpy(ColumnData(chunk, column), source.ColumnData(chunk, column),
                  size_t{rows} * columns_[column].row_bytes);
    }
    const WriteMark written = source.VersionOf(chunk, column).mark;
    Touch(chunk, column, {written.stamp, std::max(written.tick, tick)});
  }
}

}  // namespace tactus::internal
