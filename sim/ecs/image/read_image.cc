#include <utility>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/image/image_format.h"
#include "sim/ecs/image/read_domains.h"
#include "sim/ecs/image/stored_schema.h"
#include "sim/ecs/image/stored_type.h"
#include "sim/ecs/world_image.h"
#include "sim/ecs/world_internals.h"

namespace tactus {
namespace {

using internal::DamagedImage;
using internal::LaneConverter;
using internal::StoredSchema;
using internal::StoredValue;
using internal::Unfit;

class ImageReader {
 public:
  ImageReader(std::shared_ptr<const Game> game, std::string_view body, WorldState& state)
      : game_(std::move(game)), in_(body), state_(state), data_(internal::WorldInternals::DataOf(state)) {}

  Status Read() {
    const Result<uint32_t> version = ReadVersions();
    if (!version.ok()) return version.status();
    StoredSchema schema(*game_, *version);
    TACTUS_RETURN_IF_ERROR(schema.Read(in_));
    TACTUS_RETURN_IF_ERROR(ReadContent(schema));
    TACTUS_RETURN_IF_ERROR(ReadClock());
    TACTUS_RETURN_IF_ERROR(internal::ReadDomains(in_, schema, state_));
    return data_.modules.Read(in_, state_);
  }

 private:
  // Gives the version of the game that saved it.
  Result<uint32_t> ReadVersions() {
    const uint64_t rules = in_.Unsigned();
    const std::string_view name = in_.Text();
    const uint64_t version = in_.Unsigned();
    if (!in_.ok() || rules < kFirstRulesVersion) return DamagedImage("bad header");
    if (rules > kRulesVersion)
      return FailedPrecondition(
          Concat("the world uses rules version ", rules, "; this build has ", kRulesVersion));
    data_.rules_version = static_cast<uint32_t>(rules);
    if (name != game_->name())
      return FailedPrecondition(
          Concat("the world is of the game ", Quote(name), ", not ", Quote(game_->name())));
    if (version <= game_->version()) return static_cast<uint32_t>(version);
    return FailedPrecondition(
        Concat("the world is of version ", version, " of the game; this build is ", game_->version()));
  }

  Status ReadContent(const StoredSchema& schema) {
    Result<SceneSettings> settings = ReadSettings();
    if (!settings.ok()) return settings.status();
    std::vector<EntityPrototype> entities;
    for (size_t count = in_.Count(); count > 0; --count) {
      EntityPrototype prototype{.id = std::string(in_.Text()), .name = std::string(in_.Text())};
      for (size_t children = in_.Count(); children > 0 && in_.ok(); --children)
        prototype.children.push_back(EntityProtoId::FromHash(in_.Word()));
      Result<std::vector<RecordValue>> components = ReadValues(schema, in_.Count(), prototype.id);
      if (!components.ok()) return components.status();
      prototype.components = *std::move(components);
      entities.push_back(std::move(prototype));
    }
    std::vector<DataPrototype> data;
    for (size_t count = in_.Count(); count > 0; --count) {
      const std::string id(in_.Text());
      Result<std::vector<RecordValue>> values = ReadValues(schema, 1, id);
      if (!values.ok()) return values.status();
      for (RecordValue& value : *values) data.push_back({id, std::move(value)});
    }
    if (!in_.ok()) return DamagedImage("bad prototypes");
    auto content = Content::Create(game_, *std::move(settings), std::move(entities), std::move(data));
    if (!content.ok()) return Unfit(content.status());
    data_.content = *std::move(content);
    data_.storage = internal::Storage::For(data_.content->settings().max_entities);
    return {};
  }

  Result<SceneSettings> ReadSettings() {
    internal::StoredRecord stored{.type = internal::ReadType(in_)};
    std::vector<Lane> stored_lanes;
    stored.ReadLanes(in_, stored_lanes);
    if (!in_.ok() || stored.type.kind != TypeKind::kRecord) return DamagedImage("bad settings");
    const RecordType& current = game_->settings_type();
    // A game has no use for the section of a module that it lacks.
    std::erase_if(stored.type.fields, [&](const FieldInfo& field) {
      return field.type.kind == TypeKind::kRecord && current.FindField(field.name) == nullptr;
    });
    const Result<LaneConverter> converter = LaneConverter::Create(stored.type, current, "");
    if (!converter.ok()) return Unfit(converter.status());
    SceneSettings settings(*game_);
    TACTUS_RETURN_IF_ERROR(Unfit(converter->Convert(stored_lanes, settings.lanes())));
    return settings;
  }

  // Those of one prototype.
  Result<std::vector<RecordValue>> ReadValues(const StoredSchema& schema, size_t count, std::string_view id) {
    std::vector<StoredValue> values;
    while (values.size() < count && in_.ok()) {
      StoredValue& value = values.emplace_back();
      value.record = schema.ReadIndex(in_);
      value.enabled = in_.AtMost(1) == 1;
      if (in_.ok()) value.record->ReadLanes(in_, value.lanes);
    }
    if (!in_.ok()) return DamagedImage("bad prototypes");
    Result<std::vector<RecordValue>> records = schema.Migrate(values, std::nullopt, id);
    if (!records.ok()) return Unfit(records.status().Within("prototype " + Quote(id)));
    return records;
  }

  Status ReadClock() {
    data_.tick = in_.Signed();
    data_.frame = in_.Unsigned();
    data_.paused = in_.AtMost(1) == 1;
    Random::State words;
    for (uint64_t& word : words) word = in_.Word();
    const std::optional<Random> random = Random::FromState(words);
    if (!random || data_.tick < 0 || data_.tick > TimeSpan::Max().raw() / data_.content->tick_length().raw())
      return DamagedImage("bad clock");
    data_.random = *random;
    data_.storage.ReachTick(data_.tick);
    return {};
  }

  std::shared_ptr<const Game> game_;
  ByteReader in_;
  WorldState& state_;
  internal::StateData& data_;
};

}  // namespace

Result<WorldState> ReadImage(std::shared_ptr<const Game> game, std::string_view image, RulesChoice rules) {
  ByteReader header(image);
  if (header.Raw(internal::kImageMagic.size()) != internal::kImageMagic)
    return DataLoss("this is not a Tactus world image");
  const uint64_t format = header.Unsigned();
  if (format > kImageFormat) {
    return FailedPrecondition(Concat("the world image has format ", format, ", and this build reads up to ",
                                     kImageFormat, ": use a newer build"));
  }
  std::string_view body = header.rest();
  if (format == 0 || body.size() < internal::kImageChecksumBytes) return DamagedImage("bad header");
  body.remove_suffix(internal::kImageChecksumBytes);
  const size_t checked = image.size() - internal::kImageChecksumBytes;
  if (ByteReader(image.substr(checked)).Word() != HashBytes(image.substr(0, checked)))
    return DamagedImage("its checksum is wrong");

  WorldState state;
  TACTUS_RETURN_IF_ERROR(ImageReader(std::move(game), body, state).Read());
  if (rules == RulesChoice::kNewest) internal::WorldInternals::DataOf(state).rules_version = kRulesVersion;
  return state;
}

}  // namespace tactus
