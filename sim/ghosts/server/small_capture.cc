#include "sim/ghosts/server/small_capture.h"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/ghosts/server/section_bytes.h"

namespace tactus::internal {
namespace {

template <class T>
T* AtLeast(std::vector<T>& scratch, size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

}  // namespace

std::shared_ptr<const GhostSection> SmallCapture::Capture(const GhostIndex& index,
                                                          const SectionCapture::Request& request) {
  const LayoutEntry& entry = request.entry;
  const GhostSection* const old = request.previous == nullptr ? nullptr : request.previous->section.get();
  if (old != nullptr && request.whole_table != nullptr &&
      request.whole_table->ChangedAt() <= request.previous->serial)
    return request.previous->section;
  layout_ = entry.layout.get();
  rows_ = request.ids->size();
  FindRuns(index, request);
  FindWrittenParts(request);
  if (old != nullptr && written_.empty()) return request.previous->section;

  AtLeast(values_, layout_->columns().size() * rows_);
  const bool custom = request.HasPreSerialize();
  if (custom) RunSerializer(entry);
  changed_.clear();
  reset_.clear();
  bool has_buffers = false;
  for (const uint32_t written : written_) {
    const GhostLayout::Part& part = layout_->parts()[written];
    if (!custom || std::ranges::count(entry.listed_parts, written) == 0) CopyComponent(part);
    if (part.enabled_column) CopyFlags(part);
    const uint32_t end = part.first_column + part.column_count + (part.enabled_column ? 1 : 0);
    for (uint32_t column = part.first_column; column < end; ++column) Compare(column, old);
    has_buffers = has_buffers || part.buffer;
  }
  if (old != nullptr && changed_.empty() && reset_.empty() && !has_buffers) return request.previous->section;

  GhostSection section{entry.layout, request.ids};
  section.columns.resize(layout_->columns().size());
  StoreChanges(section);
  if (old != nullptr) {
    for (size_t column = 0; column < section.columns.size(); ++column) {
      if (old->columns[column] != nullptr && section.columns[column] == nullptr)
        section.columns[column] = old->columns[column];
    }
    for (const uint32_t column : reset_) section.columns[column] = nullptr;
    section.buffers = old->buffers;
  }
  section.buffers.resize(layout_->buffers().size());
  for (size_t i = 0; has_buffers && i < written_.size(); ++i) {
    const GhostLayout::Part& part = layout_->parts()[written_[i]];
    if (part.buffer) CopyBuffer(index.view(), part, section, lanes_);
  }
  return ShareSection(std::move(section), index.lender());
}

void SmallCapture::FindRuns(const GhostIndex& index, const SectionCapture::Request& request) {
  runs_.clear();
  tables_.clear();
  for (std::span<const Entity> rest = *request.ids; !rest.empty(); rest = rest.subspan(runs_.back().size)) {
    const auto [table, row] = index.view().Locate(rest.front());
    if (runs_.empty() || runs_.back().table != table) tables_.push_back(&index.TableOf(*table));
    runs_.push_back({table, row, table->CountRun(row, rest)});
  }
}

void SmallCapture::FindWrittenParts(const SectionCapture::Request& request) {
  written_.clear();
  uint32_t index = 0;
  for (const GhostLayout::Part& part : layout_->parts()) {
    bool written = request.previous == nullptr;
    for (const GhostTable* table : tables_)
      written = written || table->ChangedAt(*part.component->record) > request.previous->serial;
    if (written) written_.push_back(index);
    ++index;
  }
}

void SmallCapture::RunSerializer(const LayoutEntry& entry) {
  columns_.assign(layout_->columns().size(), nullptr);
  AtLeast(gathered_, entry.listed_parts.size());
  sources_.clear();
  for (const uint32_t listed : entry.listed_parts) {
    const GhostLayout::Part& part = layout_->parts()[listed];
    sources_.push_back({&part});
    if (part.column_count == 0 || std::ranges::count(written_, listed) == 0) continue;
    const bool initial =
        std::ranges::all_of(tables_, [&](GhostTable* table) { return table->IsInitial(part); });
    for (uint32_t column = part.first_column; column < part.first_column + part.column_count; ++column) {
      // The serializer might leave a column out.
      std::fill_n(ValuesOf(column), rows_, initial ? layout_->columns()[column].initial : 0);
      columns_[column] = ValuesOf(column);
    }
    if (initial) continue;
    const RecordType& type = *part.component->record;
    std::byte* next = AtLeast(gathered_[sources_.size() - 1], rows_ * type.byte_size);
    sources_.back().components = next;
    for (const Run& run : runs_) next = std::copy_n(run.Cells(type), size_t{run.size} * type.byte_size, next);
  }
  if (std::ranges::none_of(sources_, [](GhostChunk::Source source) { return source.components != nullptr; }))
    return;
  entry.serializer->pre_serialize(GhostChunk(*layout_, entry.member, rows_, sources_, columns_, lanes_));
}

void SmallCapture::CopyComponent(const GhostLayout::Part& part) {
  if (part.column_count == 0) return;
  const RecordType& type = *part.component->record;
  const size_t rows = rows_;
  const size_t stride = type.lane_count;
  Lane* const lanes = AtLeast(lanes_, rows * stride);
  Lane* next = lanes;
  for (const Run& run : runs_) {
    type.pack(run.Cells(type), run.size, next);
    next += run.size * stride;
  }
  Lane* out = ValuesOf(part.first_column);
  for (const GhostLayout::Column& column : layout_->columns().subspan(part.first_column, part.column_count)) {
    const Quantizer quantizer = column.quantizer;
    const Lane* const end = out + rows;
    for (size_t at = column.lane; out != end; at += stride) *out++ = quantizer.Quantize(lanes[at]);
  }
}

void SmallCapture::CopyFlags(const GhostLayout::Part& part) {
  Lane* out = ValuesOf(*part.enabled_column);
  for (const Run& run : runs_) {
    const uint32_t column = run.table->ColumnOf(part.component->record->index);
    for (uint32_t i = 0; i < run.size; ++i) *out++ = run.table->Enabled(run.first_row + i, column) ? 1 : 0;
  }
}

void SmallCapture::Compare(uint32_t column, const GhostSection* old) {
  const Lane* const values = ValuesOf(column);
  const Lane* const before = old == nullptr ? nullptr : old->columns[column].get();
  if (before != nullptr && SameLanes(values, before, rows_)) return;
  const Lane initial = layout_->columns()[column].initial;
  size_t row = 0;
  while (row < rows_ && values[row] == initial) ++row;
  if (row < rows_) {
    changed_.push_back(column);
  } else if (before != nullptr) {
    reset_.push_back(column);
  }
}

void SmallCapture::StoreChanges(GhostSection& section) const {
  if (changed_.empty()) return;
  const std::shared_ptr<Lane[]> block = std::make_shared_for_overwrite<Lane[]>(changed_.size() * rows_);
  Lane* next = block.get();
  for (const uint32_t column : changed_) {
    section.columns[column] = GhostColumn(block, next);
    next = std::copy_n(&values_[column * rows_], rows_, next);
  }
}

}  // namespace tactus::internal
