#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/image/image_format.h"
#include "sim/ecs/image/stored_type.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/ecs/world_core.h"
#include "sim/ecs/world_image.h"
#include "sim/ecs/world_view.h"

namespace tactus {
namespace {

using internal::IdPool;
using internal::LaneConverter;
using internal::Slot;
using internal::Table;

Status Damaged(std::string_view what) { return DataLoss(Concat("the world image is damaged: ", what)); }

// A record as the image describes it, and the game's record of that name.
struct StoredType {
  const RecordType* current;
  uint32_t lane_count;
  LaneConverter converter;
};

class ImageReader {
 public:
  ImageReader(std::shared_ptr<const Game> game, std::string_view body, WorldState& state)
      : game_(std::move(game)), in_(body), data_(state.internal_data()) {}

  Status Read() {
    TACTUS_RETURN_IF_ERROR(ReadVersions());
    TACTUS_RETURN_IF_ERROR(ReadSchema());
    TACTUS_RETURN_IF_ERROR(ReadContent());
    TACTUS_RETURN_IF_ERROR(ReadClock());
    if (in_.Unsigned() != kDomainCount) return Damaged("wrong number of domains");
    for (size_t domain = 0; domain < kDomainCount; ++domain)
      TACTUS_RETURN_IF_ERROR(ReadDomain(static_cast<Domain>(domain)));
    data_.storage.ShowNewRows();
    if (data_.content->settings().play.is_relay()) data_.relay = RelayLog::Read(in_, data_.tick);
    return in_.ok() && in_.rest().empty() ? Status() : Damaged("it has the wrong length");
  }

 private:
  Status ReadVersions() {
    const uint64_t rules = in_.Unsigned();
    const std::string_view name = in_.Text();
    const uint64_t version = in_.Unsigned();
    if (!in_.ok()) return Damaged("bad header");
    if (rules > kRulesVersion)
      return FailedPrecondition(
          Concat("the world uses rules version ", rules, "; this build has ", kRulesVersion));
    if (name != game_->name())
      return FailedPrecondition(
          Concat("the world is of the game ", Quote(name), ", not ", Quote(game_->name())));
    if (version <= game_->version()) return {};
    return FailedPrecondition(
        Concat("the world is of version ", version, " of the game; this build is ", game_->version()));
  }

  Result<StoredType> Match(const TypeInfo& stored, const RecordType& current) {
    const Result<LaneConverter> converter = LaneConverter::Create(stored, current);
    if (!converter.ok()) return converter.status().Within("the world does not fit this build");
    return StoredType{&current, stored.lane_count, *converter};
  }

  Status ReadSchema() {
    for (size_t count = in_.Count(); count > 0; --count) {
      const uint64_t role = in_.Unsigned();
      const TypeInfo& stored = descriptions_.emplace_back(internal::ReadType(in_));
      if (!in_.ok() || stored.kind != TypeKind::kRecord) return Damaged("bad schema");
      const RecordType* current = game_->FindType(stored.name);
      if (current == nullptr || static_cast<uint64_t>(current->options.role) != role) {
        return FailedPrecondition(Concat(
            "the world does not fit this build: the game has no such record as its ", Quote(stored.name)));
      }
      if (current->is_buffer() && stored.lane_count == 0) return Damaged("bad schema");
      const Result<StoredType> type = Match(stored, *current);
      if (!type.ok()) return type.status();
      types_.push_back(*type);
    }
    return {};
  }

  Status ReadContent() {
    const TypeInfo& description = descriptions_.emplace_back(internal::ReadType(in_));
    if (!in_.ok()) return Damaged("bad settings");
    const Result<StoredType> settings_type = Match(description, TypeOf<WorldSettings>());
    if (!settings_type.ok()) return settings_type.status();
    ReadLanes(*settings_type, lanes_);
    const auto settings = FromLanes<WorldSettings>(lanes_);

    std::vector<EntityPrototype> entities;
    for (size_t count = in_.Count(); count > 0 && in_.ok(); --count)
      entities.push_back(ReadEntityPrototype());
    std::vector<DataPrototype> data;
    for (size_t count = in_.Count(); count > 0 && in_.ok(); --count)
      data.push_back({std::string(in_.Text()), ReadValue()});
    if (!in_.ok()) return Damaged("bad prototypes");
    auto content = Content::Create(game_, settings, std::move(entities), std::move(data));
    if (!content.ok())
      return FailedPrecondition("the world does not fit this build: " + content.status().message());
    data_.content = *std::move(content);
    return {};
  }

  EntityPrototype ReadEntityPrototype() {
    EntityPrototype prototype{.id = std::string(in_.Text()), .name = std::string(in_.Text())};
    for (size_t count = in_.Count(); count > 0 && in_.ok(); --count)
      prototype.children.push_back(EntityProtoId::FromHash(in_.Word()));
    for (size_t count = in_.Count(); count > 0 && in_.ok(); --count)
      prototype.components.push_back(ReadValue());
    return prototype;
  }

  Status ReadClock() {
    data_.tick = in_.Signed();
    data_.frame = in_.Unsigned();
    data_.paused = in_.AtMost(1) == 1;
    Random::State words;
    for (uint64_t& word : words) word = in_.Word();
    const std::optional<Random> random = Random::FromState(words);
    if (!random || data_.tick < 0 || data_.tick > TimeSpan::Max().raw() / data_.content->tick_length().raw())
      return Damaged("bad clock");
    data_.random = *random;
    data_.storage.ReachTick(data_.tick);
    return {};
  }

  Status ReadDomain(Domain domain) {
    const size_t slot_count = 1 + in_.Count();
    if (slot_count > IdPool::kMaxSlots / 2) return Damaged("too many ids");
    std::vector<Slot> slots(slot_count);
    for (Slot& slot : std::span(slots).subspan(1)) slot.generation = in_.AtMost(Entity::kMaxGeneration);
    taken_.assign(slot_count, false);
    taken_[0] = true;
    const auto first_free = static_cast<uint32_t>(in_.AtMost(slot_count - 1));
    for (uint32_t slot = first_free; slot != 0; slot = slots[slot].row) {
      if (!Take(slot)) return Damaged("bad free list");
      slots[slot].row = in_.AtMost(slot_count - 1);
    }
    IdPool& ids = data_.storage.ids(domain);
    ids.Reset(std::move(slots), first_free, data_.storage.mark().stamp);

    for (size_t count = in_.Count(); count > 0; --count) TACTUS_RETURN_IF_ERROR(ReadTable(domain));
    for (size_t slot = 1; slot < slot_count; ++slot) {
      if (!taken_[slot] && ids.slots()[slot].generation != Entity::kMaxGeneration)
        return Damaged("an id is neither alive nor free");
    }
    return {};
  }

  Status ReadTable(Domain domain) {
    internal::ArchetypeKey key{.domain = domain, .prototype = EntityProtoId::FromHash(in_.Word())};
    std::vector<const StoredType*> columns;
    size_t lanes_per_row = 1;
    for (size_t count = in_.Count(); count > 0; --count) {
      const StoredType* type = ReadTypeIndex();
      if (type == nullptr || !internal::LivesOnEntities(type->current->options.role))
        return Damaged("bad table");
      if (type->current->is_client_only()) {
        return FailedPrecondition(
            Concat("the world does not fit this build: ", type->current->name, " is now client-only"));
      }
      columns.push_back(type);
      key.Insert(*type->current);
      lanes_per_row += type->current->is_buffer() ? 1 : type->lane_count;
    }
    const auto rows =
        static_cast<uint32_t>(in_.AtMost(std::min<size_t>(in_.rest().size() / lanes_per_row, taken_.size())));
    const bool known_prototype =
        key.prototype == EntityProtoId() || data_.content->Find(key.prototype) != nullptr;
    const bool room = data_.storage.table_count() < internal::WorldCore::kMaxArchetypes;
    if (rows == 0 || !known_prototype || !room || key.components.size() != columns.size())
      return Damaged("bad table");
    if (data_.storage.ids(domain).live_count() + rows >
        internal::WorldCore::EntityLimit(*data_.content, domain))
      return Damaged("it has more entities than its limit");
    Table& table = data_.storage.TableFor(key);
    if (table.size() != 0) return Damaged("a table comes twice");

    uint64_t slot = 0;
    for (uint32_t row = 0; row < rows; ++row) {
      slot += static_cast<uint64_t>(in_.Signed());
      if (!Take(slot)) return Damaged("bad entity id");
      const auto index = static_cast<uint32_t>(slot);
      data_.storage.Place(table, Entity(domain, index, data_.storage.ids(domain).slots()[index].generation));
    }
    for (const StoredType* type : columns) TACTUS_RETURN_IF_ERROR(ReadColumn(table, *type));
    return {};
  }

  Status ReadColumn(Table& table, const StoredType& stored) {
    const RecordType& type = *stored.current;
    const uint32_t column = table.archetype().ColumnOf(type.index);
    for (uint32_t row = 0; row < table.size() && in_.ok(); ++row) {
      ReadLanes(stored, lanes_);
      if (!data_.storage.WriteLanes(type, lanes_, table.Cell(row, column)))
        return Damaged("its buffers are too large");
    }
    while (const uint64_t disabled = in_.AtMost(table.size())) {
      if (!type.options.enableable)
        return FailedPrecondition(
            Concat("the world does not fit this build: ", type.name, " is no longer enableable"));
      data_.storage.SetEnabled(table.EntityAt(static_cast<uint32_t>(disabled - 1)), type, false);
    }
    return in_.ok() ? Status() : Damaged("bad column");
  }

  // The type is null if the reader has failed.
  RecordValue ReadValue() {
    const StoredType* type = ReadTypeIndex();
    if (type == nullptr) return {};
    RecordValue value{.type = type->current, .enabled = in_.AtMost(1) == 1};
    ReadLanes(*type, value.lanes);
    return value;
  }

  void ReadLanes(const StoredType& type, std::vector<Lane>& lanes) {
    const size_t stride = type.current->lane_count;
    const auto count = static_cast<size_t>(
        type.current->is_buffer() ? in_.AtMost(std::min(kMaxBufferItems, in_.rest().size() / type.lane_count))
                                  : 1);
    lanes.resize(count * stride);
    stored_lanes_.resize(type.lane_count);
    for (size_t i = 0; i < count; ++i) {
      for (Lane& lane : stored_lanes_) lane = in_.Signed();
      type.converter.Convert(stored_lanes_, std::span(lanes).subspan(i * stride, stride));
    }
  }

  const StoredType* ReadTypeIndex() {
    const uint64_t index = in_.Unsigned();
    if (index >= types_.size()) in_.Fail();
    return in_.ok() ? &types_[static_cast<size_t>(index)] : nullptr;
  }

  // Each slot is free, or holds one entity.
  bool Take(uint64_t slot) {
    if (slot >= taken_.size() || taken_[static_cast<size_t>(slot)]) return false;
    taken_[static_cast<size_t>(slot)] = true;
    return true;
  }

  std::shared_ptr<const Game> game_;
  ByteReader in_;
  internal::StateData& data_;
  // A deque, because converters point into it.
  std::deque<TypeInfo> descriptions_;
  std::vector<StoredType> types_;
  std::vector<bool> taken_;
  std::vector<Lane> stored_lanes_;
  std::vector<Lane> lanes_;
};

// Walking down from the roots must reach each entity that has a parent, once and from that parent.
bool IsForest(const WorldState& state, Domain domain) {
  const WorldView view(state);
  std::vector<Entity> reached;
  size_t total = 0;
  state.ForEachEntity(domain, 0, [&](Entity entity) {
    if (!view.Has<Parent>(entity)) reached.push_back(entity);
    return ++total, true;
  });
  std::vector<bool> seen(state.internal_data().storage.ids(domain).slots().size());
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Child& child : view.ChildrenOf(reached[i])) {
      if (view.ParentOf(child.entity) != reached[i] || child.entity.domain() != domain ||
          seen[child.entity.slot()])
        return false;
      seen[child.entity.slot()] = true;
      reached.push_back(child.entity);
    }
  }
  return reached.size() == total;
}

}  // namespace

Result<WorldState> ReadImage(std::shared_ptr<const Game> game, std::string_view image) {
  ByteReader header(image);
  if (header.Raw(internal::kImageMagic.size()) != internal::kImageMagic)
    return DataLoss("this is not a Tactus world image");
  const uint64_t format = header.Unsigned();
  if (format > kImageFormat) {
    return FailedPrecondition(Concat("the world image has format ", format, ", and this build reads up to ",
                                     kImageFormat, ": use a newer build"));
  }
  std::string_view body = header.rest();
  if (format == 0 || body.size() < internal::kImageChecksumBytes) return Damaged("bad header");
  body.remove_suffix(internal::kImageChecksumBytes);
  const size_t checked = image.size() - internal::kImageChecksumBytes;
  if (ByteReader(image.substr(checked)).Word() != HashBytes(image.substr(0, checked)))
    return Damaged("its checksum is wrong");

  WorldState state;
  TACTUS_RETURN_IF_ERROR(ImageReader(std::move(game), body, state).Read());
  for (size_t domain = 0; domain < kDomainCount; ++domain) {
    if (!IsForest(state, static_cast<Domain>(domain))) return Damaged("its parents and children disagree");
  }
  return state;
}

}  // namespace tactus
