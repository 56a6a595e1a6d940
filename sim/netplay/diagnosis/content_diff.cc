#include "sim/netplay/diagnosis/content_diff.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sim/base/text.h"
#include "sim/netplay/diagnosis/value_diff.h"

namespace tactus {
namespace {

// Pairs the items of two sides by name, in order of name. A side that lacks one has null.
template <class T, class NameOf>
auto PairUp(std::span<const T> left, std::span<const T> right, NameOf name_of) {
  std::map<std::string, std::pair<const T*, const T*>> pairs;
  for (const T& item : left) pairs[name_of(item)].first = &item;
  for (const T& item : right) pairs[name_of(item)].second = &item;
  return pairs;
}

std::string ChildrenText(const Content& content, const EntityPrototype& prototype) {
  std::string ids;
  for (const EntityProtoId child : prototype.children)
    ids.append(ids.empty() ? "" : ", ").append(content.Find(child)->id);
  return Concat("[", ids, "]");
}

class ContentDiffer {
 public:
  ContentDiffer(const Content& left, const Content& right, size_t most)
      : left_(left), right_(right), most_(most) {}

  StateDiff Run() {
    CompareValues("", "Settings", left_.scene_settings().value(), right_.scene_settings().value());
    const auto entity_name = [](const EntityPrototype& prototype) { return "prototype " + prototype.id; };
    for (const auto& [name, pair] :
         PairUp(left_.entity_prototypes(), right_.entity_prototypes(), entity_name)) {
      if (BothHave(name, "", pair)) CompareEntities(name, *pair.first, *pair.second);
    }
    const auto data_name = [&](const DataPrototype& data) {
      return Concat(left_.game().NameOf(*data.value.type), " ", data.id);
    };
    for (const auto& [name, pair] : PairUp(left_.data_prototypes(), right_.data_prototypes(), data_name)) {
      if (BothHave(name, "", pair)) CompareValues(name, "", pair.first->value, pair.second->value);
    }
    return std::move(diff_);
  }

 private:
  void Compare(const std::string& owner, const std::string& component, std::string_view field,
               std::string_view left, std::string_view right) {
    if (left == right || diff_.total++ >= most_) return;
    diff_.differences.push_back(
        {std::nullopt, owner, component, std::string(field), std::string(left), std::string(right)});
  }

  template <class T>
  bool BothHave(const std::string& owner, const std::string& component, std::pair<const T*, const T*> pair) {
    Compare(owner, component, "", pair.first ? kPresent : kAbsent, pair.second ? kPresent : kAbsent);
    return pair.first != nullptr && pair.second != nullptr;
  }

  void CompareEntities(const std::string& name, const EntityPrototype& left, const EntityPrototype& right) {
    Compare(name, "", "name", TextToString(left.name), TextToString(right.name));
    Compare(name, "", "children", ChildrenText(left_, left), ChildrenText(right_, right));
    const auto type_name = [&](const RecordValue& value) { return left_.game().NameOf(*value.type); };
    for (const auto& [component, pair] : PairUp<RecordValue>(left.components, right.components, type_name)) {
      if (BothHave(name, component, pair)) CompareValues(name, component, *pair.first, *pair.second);
    }
  }

  void CompareValues(const std::string& owner, const std::string& component, const RecordValue& left,
                     const RecordValue& right) {
    Compare(owner, component, kEnabledField, left.enabled ? "true" : "false",
            right.enabled ? "true" : "false");
    DiffRecords(*left.type, left.lanes, right.lanes, [&](const FieldDifference& field) {
      Compare(owner, component, field.path, SideToString(left_, field.type, field.left),
              SideToString(right_, field.type, field.right));
    });
  }

  const Content& left_;
  const Content& right_;
  size_t most_;
  StateDiff diff_;
};

}  // namespace

StateDiff DiffContents(const Content& left, const Content& right, size_t most) {
  return ContentDiffer(left, right, most).Run();
}

Result<StateDiff> DiffWorlds(const WorldState& left, const WorldState& right, size_t most) {
  StateDiff diff = DiffContents(left.content(), right.content(), most);
  StateDump left_dump;
  StateDump right_dump;
  left_dump.Capture(left);
  right_dump.Capture(right);
  const Result<StateDiff> states = DiffStates(left.content(), left_dump, right.content(), right_dump,
                                              most - std::min(diff.total, (most + 1) / 2));
  if (!states.ok()) return states.status();
  diff.differences.resize(std::min(diff.total, most - states->differences.size()));
  diff.differences.insert(diff.differences.end(), states->differences.begin(), states->differences.end());
  diff.total += states->total;
  return diff;
}

}  // namespace tactus
