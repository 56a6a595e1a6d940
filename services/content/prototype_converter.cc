#include "services/content/prototype_converter.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "services/content/reference_graph.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

class Converter {
 public:
  Converter(const PrototypeSet& set, RecordReader& records, Diagnostics& diagnostics)
      : set_(set), records_(records), diagnostics_(diagnostics) {}

  ConvertedPrototypes Run() && {
    for (const Prototype& prototype : set_.all()) {
      if (diagnostics_.stopped()) return {};
      result_.all.emplace_back();
      children_.push_back({.id = prototype.id});
      if (prototype.is_entity()) {
        ConvertEntity(prototype);
      } else {
        ConvertData(prototype);
      }
    }
    MeasureFamilies();
    return std::move(result_);
  }

 private:
  RecordValue Keep(const Prototype& prototype, Patch patch, Place place) {
    const bool must_be_whole = !prototype.abstract && !prototype.broken;
    RecordValue value = records_.Complete(patch, must_be_whole ? std::optional(place) : std::nullopt);
    result_.all.back().size += patch.lanes.size();
    result_.all.back().records.push_back(std::move(patch));
    return value;
  }

  void ConvertData(const Prototype& prototype) {
    std::optional<Patch> patch = records_.ReadData(prototype);
    if (!patch) return;
    RecordValue value = Keep(prototype, *std::move(patch), prototype.place);
    if (!prototype.abstract) result_.data.push_back({std::string(prototype.id), std::move(value)});
  }

  void ConvertEntity(const Prototype& prototype) {
    EntityPrototype entity{.id = std::string(prototype.id)};
    if (const Node* name = Find(prototype.fields, "name")) {
      entity.name = TextIn(*name, "name", Content::kMaxNameBytes, diagnostics_);
    }
    const size_t faults = diagnostics_.fault_count();
    for (const ComponentNode& component : prototype.components) {
      std::optional<Patch> patch = records_.ReadComponent(component, RecordRole::kComponent);
      const Place place = component.inherited ? prototype.place : component.type->place;
      if (patch) entity.components.push_back(Keep(prototype, *std::move(patch), place));
    }
    // Content makes the same checks, but cannot say where they fail.
    if (!prototype.abstract && !prototype.broken && diagnostics_.fault_count() == faults) {
      const Status status = records_.CheckEntity(entity.components);
      if (!status.ok()) diagnostics_.Error(prototype.place, status.Within(Quote(prototype.id)).message());
    }
    for (const Node* id : NamesIn(Find(prototype.fields, "children"), "children", diagnostics_)) {
      const std::optional<size_t> child = set_.FindConcrete(kEntityKind, *id, "children");
      if (child) children_.back().references.push_back({*child, id->place});
      entity.children.emplace_back(id->text);
    }
    result_.all.back().size += entity.children.size();
    if (!prototype.abstract) result_.entities.push_back(std::move(entity));
  }

  // Content checks the same limits, but cannot say where they are passed.
  void MeasureFamilies() {
    std::vector<uint32_t> depths(children_.size());
    for (const size_t index : TargetsFirst(children_, "children form a cycle", diagnostics_)) {
      uint32_t size = 1;
      uint32_t depth = 0;
      for (const Reference& child : children_[index].references) {
        size += result_.all[child.target].family_size;
        depth = std::max(depth, depths[child.target] + 1);
        if (!CheckFamily(size, depth, child.place)) {
          // So that the fault is not reported again for each ancestor.
          size = 1;
          depth = 0;
          break;
        }
      }
      result_.all[index].family_size = size;
      depths[index] = depth;
    }
  }

  bool CheckFamily(uint32_t size, uint32_t depth, Place place) {
    if (depth > Content::kMaxFamilyDepth) {
      diagnostics_.Error(place,
                         Concat("children: they nest too deep; the limit is ", Content::kMaxFamilyDepth));
    } else if (size > Content::kMaxFamilySize) {
      diagnostics_.Error(place, Concat("children: one spawn makes too many entities; the limit is ",
                                       Content::kMaxFamilySize));
    } else {
      return true;
    }
    return false;
  }

  const PrototypeSet& set_;
  RecordReader& records_;
  Diagnostics& diagnostics_;
  ConvertedPrototypes result_;
  std::vector<Vertex> children_;
};

}  // namespace

ConvertedPrototypes ConvertPrototypes(const PrototypeSet& set, RecordReader& records,
                                      Diagnostics& diagnostics) {
  return Converter(set, records, diagnostics).Run();
}

}  // namespace tactus::content
