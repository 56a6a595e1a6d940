#include "sim/ghosts/server/section_capture.h"

#include <algorithm>

#include "sim/ghosts/server/section_bytes.h"
#include "sim/ghosts/server/small_capture.h"

namespace tactus::internal {
namespace {

// Scattered ghosts are gathered in runs of this many, which stay in the first-level cache.
constexpr size_t kRunRows = 256;

}  // namespace

std::shared_ptr<const GhostSection> SectionCapture::Capture(const Request& request) {
  if (request.ids->size() <= SmallCapture::kMaxRows) {
    // The worlds that take turns on a thread share it, so its memory stays in the cache.
    thread_local SmallCapture small_capture;
    return small_capture.Capture(index_, request);
  }
  const GhostLayout& layout = *request.entry.layout;
  GhostSection section{request.entry.layout, request.ids};
  section.columns.resize(layout.columns().size());
  section.buffers.resize(layout.buffers().size());
  if (!Plan(request, section) && request.previous != nullptr) return request.previous->section;
  if (std::ranges::count(wanted_, 1) > 0)
    request.whole_table != nullptr ? CopyWholeTable(request, section) : CopyScattered(request, section);
  return ShareSection(std::move(section), index_.lender());
}

bool SectionCapture::Plan(const Request& request, GhostSection& section) {
  const std::span<const GhostLayout::Part> parts = section.layout->parts();
  const std::span<GhostTable* const> tables =
      request.whole_table != nullptr ? std::span(&request.whole_table, 1) : std::span(request.entry.tables);
  wanted_.assign(parts.size(), 0);
  columns_.assign(section.columns.size(), nullptr);
  bool any_changed = false;
  for (size_t i = 0; i < parts.size(); ++i) {
    const GhostLayout::Part& part = parts[i];
    const auto unchanged = [&](const GhostTable* table) {
      return table->ChangedAt(*part.component->record) <= request.previous->serial;
    };
    if (request.previous != nullptr && std::ranges::all_of(tables, unchanged)) {
      const GhostSection& old = *request.previous->section;
      std::copy_n(old.columns.begin() + part.first_column, part.column_count + (part.enabled_column ? 1 : 0),
                  section.columns.begin() + part.first_column);
      if (part.buffer) section.buffers[*part.buffer] = old.buffers[*part.buffer];
      continue;
    }
    any_changed = true;
    if (part.enabled_column) CopyFlags(part, section);
    if (part.buffer) CopyBuffer(index_.view(), part, section, lanes_);
    if (part.column_count == 0 ||
        std::ranges::all_of(tables, [&](GhostTable* table) { return table->IsInitial(part); }))
      continue;
    wanted_[i] = 1;
    for (uint32_t column = part.first_column; column < part.first_column + part.column_count; ++column) {
      // A game's serializer might leave a column out.
      std::shared_ptr<Lane[]> values = request.entry.serializer != nullptr
                                           ? std::make_shared<Lane[]>(section.size())
                                           : std::make_shared_for_overwrite<Lane[]>(section.size());
      columns_[column] = values.get();
      section.columns[column] = std::move(values);
    }
  }
  return any_changed;
}

template <class ComponentsOf>
void SectionCapture::CopyRun(const Request& request, size_t first_row, size_t size,
                             ComponentsOf components_of) {
  const LayoutEntry& entry = request.entry;
  const std::span<const GhostLayout::Part> parts = entry.layout->parts();
  run_columns_.resize(columns_.size());
  std::ranges::transform(columns_, run_columns_.begin(),
                         [&](Lane* column) { return column == nullptr ? nullptr : column + first_row; });

  // The serializer's components come first, in its order.
  const bool custom = request.HasPreSerialize();
  const std::span<const uint32_t> listed =
      custom ? std::span(entry.listed_parts) : std::span<const uint32_t>();
  sources_.clear();
  for (const uint32_t part : listed)
    sources_.push_back({&parts[part], wanted_[part] != 0 ? components_of(part) : nullptr});
  for (uint32_t part = 0; part < parts.size(); ++part) {
    if (wanted_[part] != 0 && std::ranges::count(listed, part) == 0)
      sources_.push_back({&parts[part], components_of(part)});
  }
  const GhostChunk chunk(*entry.layout, entry.member, size, sources_, run_columns_, lanes_);
  if (custom) entry.serializer->pre_serialize(chunk);
  for (size_t position = listed.size(); position < sources_.size(); ++position) chunk.CopyComponent(position);
}

void SectionCapture::CopyWholeTable(const Request& request, GhostSection& section) {
  const Table& table = request.whole_table->table();
  size_t first_row = 0;
  table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
    CopyRun(request, first_row, rows, [&](uint32_t part) {
      return table.ColumnData(chunk, table.ColumnOf(section.layout->parts()[part].component->record->index));
    });
    first_row += rows;
  });
  const std::span<const uint32_t> order = request.whole_table->sorted_rows();
  for (Lane* column : columns_) {
    if (column == nullptr || order.empty()) continue;
    lanes_.assign(column, column + order.size());
    std::ranges::transform(order, column, [by_row = lanes_.data()](uint32_t row) { return by_row[row]; });
  }
}

void SectionCapture::CopyScattered(const Request& request, const GhostSection& section) {
  gathered_.resize(std::max(gathered_.size(), wanted_.size()));
  for (size_t first_row = 0; first_row < section.size(); first_row += kRunRows) {
    const auto ids =
        std::span(*section.ids).subspan(first_row, std::min(kRunRows, section.size() - first_row));
    locations_.resize(ids.size());
    std::ranges::transform(ids, locations_.begin(),
                           [view = index_.view()](Entity id) { return view.Locate(id); });
    CopyRun(request, first_row, ids.size(), [&](uint32_t part) {
      const RecordType& type = *section.layout->parts()[part].component->record;
      const uint32_t type_index = type.index;
      const uint32_t bytes = type.byte_size;
      gathered_[part].resize(std::max(gathered_[part].size(), ids.size() * bytes));
      std::byte* out = gathered_[part].data();
      for (const auto [table, row] : locations_) {
        CopyCell(out, table->Cell(row, table->ColumnOf(type_index)), bytes);
        out += bytes;
      }
      return gathered_[part].data();
    });
  }
}

void SectionCapture::CopyFlags(const GhostLayout::Part& part, GhostSection& section) const {
  const auto flags = std::make_shared<Lane[]>(section.size());
  std::ranges::transform(*section.ids, flags.get(), [&](Entity id) {
    return index_.view().IsEnabled(id, *part.component->record) ? 1 : 0;
  });
  section.columns[*part.enabled_column] = flags;
}

void CopyBuffer(TableView view, const GhostLayout::Part& part, GhostSection& section,
                std::vector<Lane>& scratch) {
  const RecordType& type = *part.component->record;
  const auto items = std::make_shared<GhostItems>();
  items->ends.reserve(section.size());
  for (const Entity id : *section.ids) {
    view.ReadItems(id, type, scratch);
    for (size_t at = 0; at < scratch.size(); at += type.lane_count) {
      for (const GhostLayout::Column& column : section.layout->buffers()[*part.buffer].item) {
        items->lanes.push_back(column.quantizer.Quantize(scratch[at + column.lane]));
      }
    }
    items->ends.push_back(static_cast<uint32_t>(items->lanes.size()));
  }
  section.buffers[*part.buffer] = items;
}

}  // namespace tactus::internal
