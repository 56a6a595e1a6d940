#include "services/content/prototype_set.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <string>

#include "services/content/limits.h"
#include "services/content/variants.h"
#include "sim/base/text.h"
#include "sim/ecs/content.h"

namespace tactus::content {
namespace {

constexpr std::array<std::string_view, 1> kTypeKey = {"type"};
constexpr std::array<std::string_view, 4> kOwnKeys = {"type", "id", "parent", "abstract"};
constexpr std::array<std::string_view, 7> kEntityKeys = {"type", "id",       "parent",    "abstract",
                                                         "name", "children", "components"};

void ReadEntityBody(const Game& game, const Node& node, Prototype& prototype, Diagnostics& diagnostics) {
  prototype.components = ReadComponentList(game, Find(node.entries, "components"), "components", diagnostics);
  if (!diagnostics.checks_fully()) return;
  CheckKeys(Without(node.entries, kDescriptiveKeys), kEntityKind, kEntityKeys, diagnostics);
  std::ranges::copy_if(node.entries, std::back_inserter(prototype.fields), [](const Entry& entry) {
    return entry.name() == "name" || entry.name() == "children";
  });
}

}  // namespace

std::vector<ComponentNode> ReadComponentList(const Game& game, const Node* list, std::string_view what,
                                             Diagnostics& diagnostics) {
  std::vector<ComponentNode> components;
  for (const Node* item : ItemsOf(list, what, diagnostics)) {
    if (const Node* type = TypeKeyOf(*item, what, diagnostics))
      components.push_back({CanonicalName(game, type->text), type, Without(item->entries, kTypeKey)});
  }
  std::ranges::stable_sort(components, std::less(), &ComponentNode::name);
  for (size_t i = 1; i < components.size(); ++i) {
    if (components[i].name != components[i - 1].name) continue;
    diagnostics.Doubt(components[i].type->place, Concat(what, ": duplicate ", Quote(components[i].name)),
                      {.first = components[i - 1].type->place});
  }
  components.erase(std::ranges::unique(components, std::equal_to(), &ComponentNode::name).begin(),
                   components.end());
  return components;
}

const RecordType* FindRecordType(const Game& game, const Node& name, RecordRole role,
                                 Diagnostics& diagnostics) {
  if (game.FindType(name.text) != nullptr) {
    const Result<const RecordType*> type = game.GetType(name.text, role);
    if (type.ok()) return *type;
    diagnostics.Error(name.place, type.status().message());
    return nullptr;
  }
  // GetType would search for a suggestion each time that a prototype inherits the fault.
  std::vector<std::string_view> names;
  if (role == RecordRole::kPrototype) names.push_back(kEntityKind);
  for (const RecordType* type : game.types()) {
    if (RoleName(type->options.role) == RoleName(role) && !type->options.managed)
      names.push_back(game.NameOf(*type));
  }
  diagnostics.Error(name.place, Concat("unknown ", RoleName(role), " ", Quote(name.text)),
                    {name.text, names});
  return nullptr;
}

void PrototypeSet::AddFile(const ParsedFile& file) {
  for (const Node* document : file.documents) {
    if (document->is_list()) {
      AddList(document);
      continue;
    }
    diagnostics_.Doubt(document->place,
                       "a prototype file must be a list, in which each prototype starts with '- type:'");
    if (diagnostics_.checks_fully()) diagnostics_.NoteMissingPrototypes();
  }
}

void PrototypeSet::AddList(const Node* list) {
  if (list != nullptr && !list->is_list() && !list->is_null()) diagnostics_.NoteMissingPrototypes();
  for (const Node* item : ItemsOf(list, "prototypes", diagnostics_)) {
    if (diagnostics_.stopped()) return;
    const Node* type = TypeKeyOf(*item, "prototype", diagnostics_);
    const bool is_entity = type != nullptr && type->text == kEntityKind;
    const RecordType* record = nullptr;
    if (type != nullptr && !is_entity) {
      if (!diagnostics_.checks_fully()) continue;
      record = FindRecordType(game_, *type, RecordRole::kPrototype, diagnostics_);
    }
    for (const Node* variant : ExpandVariants(*item, store_, diagnostics_)) {
      if (is_entity || record != nullptr) {
        definitions_.push_back({variant, record});
      } else if (const Node* id = Find(variant->entries, "id")) {
        refused_ids_.insert(id->text);
      }
    }
  }
}

void PrototypeSet::Finish() {
  for (const Definition& definition : MergePartials(definitions_, game_, store_, diagnostics_)) {
    if (!diagnostics_.stopped()) Add(*definition.node, definition.record);
  }
}

void PrototypeSet::Add(const Node& node, const RecordType* record) {
  if (prototypes_.size() == kMaxPrototypes) {
    diagnostics_.Stop(node.place, Concat("too many prototypes; the limit is ", kMaxPrototypes));
    return;
  }
  const Node* id = Find(node.entries, "id");
  const Node* abstract = Find(node.entries, "abstract");
  const size_t faults = diagnostics_.fault_count();
  Prototype prototype{.record = record, .place = id == nullptr ? node.place : id->place};
  prototype.abstract = abstract != nullptr && ReadBool(*abstract, "abstract", diagnostics_);
  prototype.parents = NamesIn(Find(node.entries, "parent"), "parent", diagnostics_);
  if (prototype.parents.size() > kMaxParents) {
    diagnostics_.Error(prototype.parents[kMaxParents]->place,
                       Concat("too many parents; the limit is ", kMaxParents));
    prototype.parents.clear();
  }
  if (prototype.is_entity()) {
    ReadEntityBody(game_, node, prototype, diagnostics_);
  } else {
    prototype.fields = Without(node.entries, kOwnKeys);
  }
  prototype.broken = diagnostics_.fault_count() != faults;
  if (Index(prototype, id)) prototype.id = id->text;
  prototypes_.push_back(std::move(prototype));
}

bool PrototypeSet::Index(const Prototype& prototype, const Node* id) {
  if (id == nullptr) {
    diagnostics_.Error(prototype.place, Concat(prototype.kind(), ": 'id' is missing"));
    return false;
  }
  if (id->text.empty() || id->text.size() > Content::kMaxIdBytes) {
    ReportShape(*id, "id", Concat("a name of 1 to ", Content::kMaxIdBytes, " bytes"), diagnostics_);
    return false;
  }
  const auto [found, added] = index_.try_emplace({prototype.kind(), NameHash(id->text)}, prototypes_.size());
  if (!added) {
    const Prototype& first = prototypes_[found->second];
    diagnostics_.Error(id->place,
                       first.id == id->text
                           ? Concat("duplicate ", prototype.kind(), " id ", Quote(id->text))
                           : Concat("rename ", Quote(id->text), ", whose hash is that of ", Quote(first.id)),
                       {.first = first.place});
    return false;
  }
  Ids& ids = ids_by_kind_[prototype.kind()];
  ids.all.push_back(id->text);
  if (!prototype.abstract) ids.concrete.push_back(id->text);
  return true;
}

std::optional<size_t> PrototypeSet::Lookup(std::string_view kind, std::string_view id) const {
  const auto found = index_.find({kind, NameHash(id)});
  if (found == index_.end() || prototypes_[found->second].id != id) return std::nullopt;
  return found->second;
}

std::optional<size_t> PrototypeSet::IndexOfConcrete(std::string_view kind, uint64_t id_hash) const {
  const auto found = index_.find({kind, id_hash});
  if (found == index_.end() || prototypes_[found->second].abstract) return std::nullopt;
  return found->second;
}

std::optional<size_t> PrototypeSet::FindParent(std::string_view kind, const Node& id) const {
  const std::optional<size_t> found = Lookup(kind, id.text);
  if (!found) ReportUnknown(kind, id, "parent", &Ids::all);
  return found;
}

std::optional<size_t> PrototypeSet::FindConcrete(std::string_view kind, const Node& id,
                                                 std::string_view what) const {
  const std::optional<size_t> found = Lookup(kind, id.text);
  if (!found) {
    ReportUnknown(kind, id, what, &Ids::concrete);
  } else if (prototypes_[*found].abstract) {
    diagnostics_.Error(id.place,
                       Concat(what, ": ", Quote(id.text), " is abstract, so it can only be a parent"));
    return std::nullopt;
  }
  return found;
}

void PrototypeSet::ReportUnknown(std::string_view kind, const Node& id, std::string_view what,
                                 std::vector<std::string_view> Ids::* candidates) const {
  if (diagnostics_.missing_prototypes() || refused_ids_.contains(id.text)) return;
  Hint hint{.name = id.text};
  for (const auto& [other_kind, ids] : ids_by_kind_) {
    if (other_kind == kind) {
      hint.candidates = ids.*candidates;
    } else if (Lookup(other_kind, id.text)) {
      diagnostics_.Doubt(id.place, Concat(what, ": ", Quote(id.text), " is a prototype of type ",
                                          Quote(other_kind), ", not ", Quote(kind)));
      return;
    }
  }
  diagnostics_.Doubt(id.place, Concat(what, ": unknown ", kind, " prototype ", Quote(id.text)), hint);
}

}  // namespace tactus::content
