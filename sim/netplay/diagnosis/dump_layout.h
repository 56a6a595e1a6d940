// The lanes of a StateDump:
//
//   dump     tick, 4 of random state, the module states' hash or 0, then each domain
//   domain   slot count, n, n free ids in order of reuse, n, n tables in iteration order
//   table    prototype, rows, each row's entity, n, n columns in order of name
//   column   name hash, signature, lanes to an item, 1 for a buffer or else 0,
//            for a buffer the number of items up to the end of each row, the items, n, n disabled rows
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

struct DumpColumn {
  uint64_t name_hash = 0;
  uint64_t signature = 0;
  size_t item_lanes = 0;
  bool is_buffer = false;
  std::span<const Lane> row_ends;
  std::span<const Lane> items;
  // Ascending.
  std::span<const Lane> disabled_rows;
  // Null unless it is part of an IndexedDump.
  const RecordType* type = nullptr;

  size_t ItemCount(size_t row) const;
  std::span<const Lane> Row(size_t row) const;
  bool Enabled(size_t row) const;
};

struct DumpTable {
  uint64_t prototype = 0;
  std::span<const Lane> entities;
  // In order of name.
  std::vector<DumpColumn> columns;
};

struct DumpDomain {
  Lane slot_count = 0;
  std::span<const Lane> free_ids;
  std::vector<DumpTable> tables;
};

// Points into the lanes that it was read from.
struct DumpLayout {
  int64_t tick = 0;
  std::span<const Lane> random;
  uint64_t modules_hash = 0;
  std::array<DumpDomain, kDomainCount> domains;
};

// Empty unless the lanes are a whole dump, in which every count and row number is in range.
std::optional<DumpLayout> ReadDumpLayout(std::span<const Lane> lanes);

// A layout that was checked against a game, with its entities in order of id. It points into the lanes and
// the content.
class IndexedDump {
 public:
  struct Row {
    Entity entity;
    const DumpTable* table = nullptr;
    uint32_t index = 0;
  };

  static Result<IndexedDump> Create(const Content& content, std::span<const Lane> lanes);
  IndexedDump(IndexedDump&&) = default;

  const Content& content() const { return content_; }
  const DumpLayout& layout() const { return layout_; }
  std::span<const Row> rows() const { return rows_; }
  // As WorldState::Describe, but a hidden entity is called what it is: "singletons" or "seat of player 2".
  std::string Describe(const Row& row) const;

 private:
  IndexedDump(const Content& content, DumpLayout layout) : content_(content), layout_(std::move(layout)) {}

  const Content& content_;
  DumpLayout layout_;
  std::vector<Row> rows_;
};

}  // namespace tactus::internal
