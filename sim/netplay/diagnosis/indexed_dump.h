#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/netplay/diagnosis/dump_layout.h"
#include "sim/netplay/diagnosis/state_dump.h"

namespace tactus::internal {

// A dump that was checked against a game, with its entities in order of id. It points into the dump and the
// content.
class IndexedDump {
 public:
  struct Row {
    Entity entity;
    // Among the tables of all domains.
    uint32_t table = 0;
    uint32_t index = 0;
  };

  static Result<IndexedDump> Create(const Content& content, const StateDump& dump);

  const Content& content() const { return *content_; }
  const DumpLayout& layout() const { return layout_; }
  std::span<const Row> rows() const { return rows_; }

  const DumpTable& TableOf(const Row& row) const { return *tables_[row.table].dump; }
  // Of each column, in order of name.
  std::span<const RecordType* const> TypesOf(const Row& row) const { return tables_[row.table].types; }
  // As WorldState::Describe, but a hidden entity is called what it is: "singletons" or "seat of player 2".
  std::string Describe(const Row& row) const;

  IndexedDump(IndexedDump&&) = default;

 private:
  struct TypedTable {
    const DumpTable* dump;
    std::vector<const RecordType*> types;
  };

  IndexedDump() = default;

  const Content* content_ = nullptr;
  DumpLayout layout_;
  std::vector<TypedTable> tables_;
  std::vector<Row> rows_;
};

}  // namespace tactus::internal
