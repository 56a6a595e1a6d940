#include "sim/netplay/diagnosis/state_diff.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>

#include "sim/base/text.h"
#include "sim/netplay/diagnosis/dump_layout.h"
#include "sim/netplay/diagnosis/value_diff.h"

namespace tactus {
namespace {

using internal::DumpColumn;
using internal::DumpDomain;
using internal::IndexedDump;
using Row = IndexedDump::Row;
using Lanes = std::span<const Lane>;

// The most telling first.
enum Kind : uint8_t { kTick, kEntity, kComponent, kValue, kRandom, kFreeIds, kOrder, kModules, kKindCount };

constexpr std::array<std::string_view, kDomainCount> kDomainNames = {"game", "marker", "hidden"};

std::string Hex(Lanes words) {
  std::string text;
  for (const Lane word : words) {
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[word >> shift & 15];
  }
  return text;
}

std::string IdAt(Lanes ids, size_t index) {
  return index < ids.size() ? Concat(static_cast<uint64_t>(ids[index])) : std::string(kAbsent);
}

std::vector<Lane> IterationOrder(const DumpDomain& domain) {
  std::vector<Lane> ids;
  for (const internal::DumpTable& table : domain.tables)
    ids.insert(ids.end(), table.entities.begin(), table.entities.end());
  return ids;
}

std::string ComponentText(const Content& content, const DumpColumn& column, size_t row) {
  if (column.is_buffer) return Concat("a buffer of ", column.ItemCount(row));
  return ValueToString(content, *column.type, column.Row(row));
}

class Differ {
 public:
  Differ(const IndexedDump& left, const IndexedDump& right, size_t most)
      : left_(left), right_(right), most_(most) {}

  StateDiff Run() {
    const internal::DumpLayout& left = left_.layout();
    const internal::DumpLayout& right = right_.layout();
    if (left.tick != right.tick) AddOfWorld(kTick, "tick", Concat(left.tick), Concat(right.tick));
    CompareEntities();
    if (!std::ranges::equal(left.random, right.random))
      AddOfWorld(kRandom, "random state", Hex(left.random), Hex(right.random));
    for (size_t i = 0; i < kDomainCount; ++i)
      CompareDomain(kDomainNames[i], left.domains[i], right.domains[i]);
    if (left.modules_hash != right.modules_hash)
      AddOfWorld(kModules, "hash of the modules' state", Concat(left.modules_hash),
                 Concat(right.modules_hash));
    return Choose();
  }

 private:
  // Counts a difference, and returns where to describe it, or null if it cannot be among those listed.
  StateDifference* Add(Kind kind) {
    ++total_;
    return found_[kind].size() < most_ ? &found_[kind].emplace_back() : nullptr;
  }

  void AddOfWorld(Kind kind, std::string field, std::string left, std::string right) {
    if (StateDifference* out = Add(kind))
      *out = {.field = std::move(field), .left = std::move(left), .right = std::move(right)};
  }

  // `row` is of `dump`, the one side that has it. `column` is null if the other lacks the whole entity.
  void AddOneSided(const IndexedDump& dump, const Row& row, const DumpColumn* column) {
    StateDifference* out = Add(column ? kComponent : kEntity);
    if (out == nullptr) return;
    *out = {row.entity,
            dump.Describe(row),
            column ? dump.content().game().NameOf(*column->type) : "",
            "",
            column ? ComponentText(dump.content(), *column, row.index) : std::string(kPresent),
            std::string(kAbsent)};
    if (&dump == &right_) std::swap(out->left, out->right);
  }

  void CompareEntities() {
    std::span<const Row> left = left_.rows();
    std::span<const Row> right = right_.rows();
    while (!left.empty() || !right.empty()) {
      const bool in_left = !left.empty() && (right.empty() || left[0].entity <= right[0].entity);
      const bool in_right = !right.empty() && (left.empty() || right[0].entity <= left[0].entity);
      if (in_left && in_right) {
        CompareEntity(left[0], right[0]);
      } else {
        AddOneSided(in_left ? left_ : right_, in_left ? left[0] : right[0], nullptr);
      }
      left = left.subspan(in_left ? 1 : 0);
      right = right.subspan(in_right ? 1 : 0);
    }
  }

  void CompareEntity(const Row& left, const Row& right) {
    if (left.table->prototype != right.table->prototype) {
      // Two unrelated entities that got one id: their components would say nothing more.
      if (StateDifference* out = Add(kEntity))
        *out = {left.entity,   left_.Describe(left), "",
                "(prototype)", left_.Describe(left), right_.Describe(right)};
      return;
    }
    const std::span<const DumpColumn> lefts = left.table->columns;
    const std::span<const DumpColumn> rights = right.table->columns;
    for (size_t i = 0, j = 0; i < lefts.size() || j < rights.size();) {
      const bool both_have_more = i < lefts.size() && j < rights.size();
      if (both_have_more && lefts[i].type == rights[j].type) {
        CompareComponent(left, lefts[i++], right, rights[j++]);
      } else if (both_have_more ? NameIsLess(lefts[i].type, rights[j].type) : i < lefts.size()) {
        AddOneSided(left_, left, &lefts[i++]);
      } else {
        AddOneSided(right_, right, &rights[j++]);
      }
    }
  }

  void CompareComponent(const Row& left, const DumpColumn& left_column, const Row& right,
                        const DumpColumn& right_column) {
    const RecordType& type = *left_column.type;
    const auto add = [&](const FieldDifference& field) {
      StateDifference* out = Add(kValue);
      if (out == nullptr) return;

      *out = {left.entity,
              left_.Describe(left),
              left_.content().game().NameOf(type),
              std::string(field.path),
              SideToString(left_.content(), field.type, field.left),
              SideToString(right_.content(), field.type, field.right)};
      // Only lanes that no C++ value packs to can read alike.
      if (out->left == out->right) {
        out->left += " #" + Hex(field.left);
        out->right += " #" + Hex(field.right);
      }
    };
    const auto compare = [&](std::string_view path, TypeKind kind, Lane left_value, Lane right_value) {
      if (left_value != right_value)
        add({path, {.kind = kind, .lane_count = 1}, {&left_value, 1}, {&right_value, 1}});
    };
    compare(kEnabledField, TypeKind::kBool, left_column.Enabled(left.index),
            right_column.Enabled(right.index));
    if (type.lane_count == 0) {
      compare("size", TypeKind::kSigned, static_cast<Lane>(left_column.ItemCount(left.index)),
              static_cast<Lane>(right_column.ItemCount(right.index)));
    } else if (!std::ranges::equal(left_column.Row(left.index), right_column.Row(right.index))) {
      DiffRecords(type, left_column.Row(left.index), right_column.Row(right.index), add);
    }
  }

  void CompareDomain(std::string_view domain, const DumpDomain& left, const DumpDomain& right) {
    if (left.slot_count != right.slot_count)
      AddOfWorld(kFreeIds, Concat(domain, " id slots"), Concat(left.slot_count), Concat(right.slot_count));
    CompareIds(kFreeIds, Concat("free ", domain, " ids"), left.free_ids, right.free_ids);
    // Entities or components that one side lacks are bound to change the order, so it is then left out.
    if (found_[kEntity].empty() && found_[kComponent].empty())
      CompareIds(kOrder, Concat(domain, " iteration order"), IterationOrder(left), IterationOrder(right));
  }

  // Adds the first place at which two lists differ, if they do.
  void CompareIds(Kind kind, std::string_view list, Lanes left, Lanes right) {
    if (std::ranges::equal(left, right)) return;
    const auto at = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
    AddOfWorld(kind, Concat(list, "[", at, "]"), IdAt(left, at), IdAt(right, at));
  }

  StateDiff Choose() {
    std::array<size_t, kKindCount> places{};
    size_t room = most_;
    for (const size_t limit : {size_t{1}, most_}) {
      for (size_t kind = 0; kind < kKindCount; ++kind) {
        const size_t more = std::min(room, std::min(limit, found_[kind].size()) - places[kind]);
        places[kind] += more;
        room -= more;
      }
    }
    StateDiff diff{.total = total_};
    for (size_t kind = 0; kind < kKindCount; ++kind) {
      found_[kind].resize(places[kind]);
      std::ranges::move(found_[kind], std::back_inserter(diff.differences));
    }
    return diff;
  }

  const IndexedDump& left_;
  const IndexedDump& right_;
  size_t most_;
  std::array<std::vector<StateDifference>, kKindCount> found_;
  size_t total_ = 0;
};

}  // namespace

Result<StateDiff> DiffStates(const Content& content, const StateDump& left, const StateDump& right,
                             size_t most) {
  return DiffStates(content, left, content, right, most);
}

Result<StateDiff> DiffStates(const Content& left_content, const StateDump& left, const Content& right_content,
                             const StateDump& right, size_t most) {
  const Result<IndexedDump> left_index = IndexedDump::Create(left_content, left.lanes());
  if (!left_index.ok()) return left_index.status().Within("the first state");
  const Result<IndexedDump> right_index = IndexedDump::Create(right_content, right.lanes());
  if (!right_index.ok()) return right_index.status().Within("the second state");
  StateDiff diff = Differ(*left_index, *right_index, std::max<size_t>(most, 1)).Run();
  if (diff.total == 0 && !std::ranges::equal(left.lanes(), right.lanes()))
    return DataLoss("one of the states has two tables for the same components");
  if (most == 0) diff.differences.clear();
  return diff;
}

std::string ToString(const StateDifference& difference, std::string_view left_name,
                     std::string_view right_name) {
  std::string place = difference.entity_name;
  if (!difference.component.empty()) place.append(place.empty() ? "" : " ").append(difference.component);
  if (!difference.field.empty() && !place.empty() && difference.field[0] != '[')
    place += difference.component.empty() || difference.field[0] == '(' ? ' ' : '.';
  return Concat(place, difference.field, ": ", difference.left, " (", left_name, ") vs ", difference.right,
                " (", right_name, ")");
}

}  // namespace tactus
