#include "sim/ecs/content.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/schema/value_check.h"

namespace tactus {
namespace {

std::string_view KindName(const RecordType* kind) {
  return kind == nullptr ? kEntityKind : std::string_view(kind->name);
}

Status CheckText(std::string_view what, std::string_view text, size_t min_bytes, size_t max_bytes) {
  if (text.size() >= min_bytes && text.size() <= max_bytes && ValidTextLength(text) == text.size()) return {};
  return InvalidArgument(
      Concat("the ", what, " ", Quote(text), " must be ", min_bytes, " to ", max_bytes, " bytes of UTF-8"));
}

Patch AsPatch(const RecordValue& value) {
  return {.type = value.type,
          .lanes = value.lanes,
          .enabled = value.enabled ? std::nullopt : std::optional(false)};
}

}  // namespace

const RecordValue* EntityPrototype::Find(const RecordType& type) const {
  const auto found = std::ranges::find(components, &type, &RecordValue::type);
  return found == components.end() ? nullptr : &*found;
}

Content::Content(std::shared_ptr<const Game> game, SceneSettings settings)
    : game_(std::move(game)),
      scene_settings_(std::move(settings)),
      settings_(scene_settings_.world()),
      tick_length_(*TimeSpan::TickLength(settings_.tick_rate)) {}

Result<std::shared_ptr<const Content>> Content::Create(std::shared_ptr<const Game> game,
                                                       const WorldSettings& settings,
                                                       std::vector<EntityPrototype> entities,
                                                       std::vector<DataPrototype> data) {
  SceneSettings all(*game, settings);
  return Create(std::move(game), std::move(all), std::move(entities), std::move(data));
}

Result<std::shared_ptr<const Content>> Content::Create(std::shared_ptr<const Game> game,
                                                       SceneSettings settings,
                                                       std::vector<EntityPrototype> entities,
                                                       std::vector<DataPrototype> data) {
  if (settings.value().type != &game->settings_type())
    return InvalidArgument("the settings are those of another game");
  TACTUS_RETURN_IF_ERROR(settings.Check());
  std::shared_ptr<Content> content(new Content(std::move(game), std::move(settings)));
  content->entities_ = std::move(entities);
  content->data_ = std::move(data);
  TACTUS_RETURN_IF_ERROR(content->IndexPrototypes());

  content->families_.resize(content->entities_.size());
  for (EntityPrototype& prototype : content->entities_) {
    Status status = content->CheckEntity(prototype);
    if (status.ok()) status = content->MeasureFamily(prototype, 0);
    if (!status.ok()) return status.Within("prototype " + Quote(prototype.id));
  }
  for (const DataPrototype& prototype : content->data_) {
    const RecordType& kind = *prototype.value.type;
    // The engine adds the prototypes of a managed kind. The reader of scene files refuses them.
    const Status status = kind.options.managed && kind.options.role == RecordRole::kPrototype
                              ? content->Check(kind, prototype.value.lanes)
                              : content->CheckAuthored(AsPatch(prototype.value), RecordRole::kPrototype);
    TACTUS_RETURN_IF_ERROR(status.Within("prototype " + Quote(prototype.id)));
    kind.unpack(prototype.value.lanes.data(), 1, content->structs_.emplace_back(kind.byte_size + 1).data());
  }
  TACTUS_RETURN_IF_ERROR(content->SetUpModules());
  return content;
}

Status Content::SetUpModules() {
  const auto exists = [&](std::string_view kind, uint64_t hash) { return !IdOf(kind, hash).empty(); };
  for (const internal::SettingsSection& section : game_->settings_sections()) {
    const RecordType& type = *section.type;
    const std::span<const Lane> lanes = section.In(scene_settings_.value());
    TACTUS_RETURN_IF_ERROR(CheckRecord(type, lanes, {settings_.dimensions, exists}));
    type.unpack(lanes.data(), 1, sections_.emplace_back(&type, type.byte_size + 1).second.data());
  }
  seat_limits_ = game_->SeatLimitsOf(*this);
  if (seat_limits_.max_players < 0 || seat_limits_.max_players > kMaxPlayers || seat_limits_.max_view_lag < 0)
    return InvalidArgument(
        Concat("seat limits must not be negative, nor allow over ", kMaxPlayers, " players"));
  for (const internal::ModuleStateType* type : game_->state_types()) {
    if (!type->takes_payloads(*this)) continue;
    if (payload_state_type_ != nullptr)
      return InvalidArgument(Concat(payload_state_type_->name, " and ", type->name, " both take payloads"));
    payload_state_type_ = type;
  }
  return {};
}

Status Content::IndexPrototypes() {
  std::ranges::stable_sort(entities_, std::less(), &EntityPrototype::id);
  std::ranges::stable_sort(data_, std::less(), [this](const DataPrototype& prototype) {
    return std::tie(game_->NameOf(*prototype.value.type), prototype.id);
  });
  for (uint32_t i = 0; i < entities_.size(); ++i) entries_.push_back({NameHash(entities_[i].id), nullptr, i});
  for (uint32_t i = 0; i < data_.size(); ++i)
    entries_.push_back({NameHash(data_[i].id), data_[i].value.type, i});
  std::ranges::stable_sort(entries_, std::less(), &Entry::hash);
  for (const Entry& entry : entries_) {
    TACTUS_RETURN_IF_ERROR(CheckText("id", IdOf(entry), 1, kMaxIdBytes));
    if (entry.hash == 0)
      return InvalidArgument(Concat("the id ", Quote(IdOf(entry)), " has a reserved hash: rename it"));
    const Entry& first = *FindEntry(entry.kind, entry.hash);
    if (&first == &entry) continue;
    if (IdOf(first) == IdOf(entry)) {
      return InvalidArgument(
          Concat("two ", KindName(entry.kind), " prototypes have the id ", Quote(IdOf(entry))));
    }
    return InvalidArgument(
        Concat("the ids ", Quote(IdOf(first)), " and ", Quote(IdOf(entry)), " have one hash: rename either"));
  }
  return {};
}

Status Content::CheckEntity(EntityPrototype& prototype) const {
  TACTUS_RETURN_IF_ERROR(CheckText("name", prototype.name, 0, kMaxNameBytes));
  std::ranges::stable_sort(prototype.components, NameIsLess, &RecordValue::type);
  for (const RecordValue& component : prototype.components) {
    if (prototype.Find(*component.type) != &component)
      return InvalidArgument(component.type->name + " is given twice");
    TACTUS_RETURN_IF_ERROR(CheckAuthored(AsPatch(component)));
  }
  return game_->CheckEntity(prototype.components, settings_.dimensions);
}

Status Content::MeasureFamily(const EntityPrototype& prototype, uint32_t ancestors) {
  Family family = families_[IndexOf(prototype)];
  if (ancestors + family.depth > kMaxFamilyDepth) {
    return InvalidArgument(
        Concat("children: they form a cycle, or nest more than ", kMaxFamilyDepth, " deep"));
  }
  if (family.size != 0) return {};
  family.size = 1;
  for (const EntityProtoId id : prototype.children) {
    const EntityPrototype* child = Find(id);
    if (child == nullptr) return InvalidArgument("children: one names no prototype");
    TACTUS_RETURN_IF_ERROR(MeasureFamily(*child, ancestors + 1));
    family.size += FamilySize(*child);
    family.depth = std::max(family.depth, families_[IndexOf(*child)].depth + 1);
    if (family.size > kMaxFamilySize)
      return InvalidArgument(Concat("children: they make over ", kMaxFamilySize, " entities"));
  }
  families_[IndexOf(prototype)] = family;
  return {};
}

const Content::Entry* Content::FindEntry(const RecordType* kind, uint64_t hash) const {
  auto at = std::ranges::lower_bound(entries_, hash, std::less(), &Entry::hash);
  for (; at != entries_.end() && at->hash == hash; ++at) {
    if (at->kind == kind) return &*at;
  }
  return nullptr;
}

const EntityPrototype* Content::Find(EntityProtoId id) const {
  const Entry* entry = FindEntry(nullptr, id.hash());
  return entry == nullptr ? nullptr : &entities_[entry->index];
}

const void* Content::FindData(const RecordType* kind, uint64_t hash) const {
  const Entry* entry = FindEntry(kind, hash);
  return entry == nullptr ? nullptr : structs_[entry->index].data();
}

std::string_view Content::IdOf(const Entry& entry) const {
  return entry.kind == nullptr ? entities_[entry.index].id : data_[entry.index].id;
}

std::string_view Content::IdOf(std::string_view kind, uint64_t hash) const {
  const RecordType* type = game_->FindType(kind);
  const Entry* entry = type != nullptr || kind == kEntityKind ? FindEntry(type, hash) : nullptr;
  return entry == nullptr ? "" : IdOf(*entry);
}

Result<uint64_t> Content::Resolve(std::string_view kind, std::string_view id) const {
  if (!id.empty() && IdOf(kind, NameHash(id)) == id) return NameHash(id);
  std::vector<std::string_view> ids;
  for (const Entry& entry : entries_) {
    if (entry.kind == game_->FindType(kind)) ids.push_back(IdOf(entry));
  }
  return NotFound(Concat("unknown or abstract ", kind, " prototype ", Quote(id), DidYouMean(id, ids)));
}

Status Content::Check(const RecordType& type, std::span<const Lane> lanes, uint64_t fields) const {
  if (!game_->Has(type)) return InvalidArgument(type.name + " was not added to the game");
  const auto exists = [&](std::string_view kind, uint64_t hash) { return !IdOf(kind, hash).empty(); };
  return CheckRecord(type, lanes, {settings_.dimensions, exists}, fields);
}

Status Content::CheckAuthored(const Patch& patch, RecordRole role) const {
  const RecordType& type = *patch.type;
  TACTUS_RETURN_IF_ERROR(Check(type, patch.lanes, patch.fields));
  TACTUS_RETURN_IF_ERROR(game_->GetType(type.full_name, role).status());
  if (type.options.managed)
    return InvalidArgument(type.name + " is managed by the engine, and cannot be set directly");
  if (patch.enabled && !type.options.enableable)
    return InvalidArgument(type.name + " cannot be enabled or disabled");
  return {};
}

}  // namespace tactus
