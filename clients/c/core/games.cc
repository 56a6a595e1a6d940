#include "clients/c/core/games.h"

#include <algorithm>
#include <string>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/image/stored_type.h"
#include "sim/guests/guest_games.h"
#include "sim/systems/builtins.h"

namespace tactus::capi {

static_assert(TACTUS_KIND_RECORD == static_cast<int>(TypeKind::kRecord));
static_assert(TACTUS_ROLE_EVENT == static_cast<int>(RecordRole::kEvent));

GameSchema::GameSchema(std::shared_ptr<const Game> game) : game_(std::move(game)) {
  std::string shapes;
  ByteWriter out(shapes);
  description_.input = -1;
  for (const RecordType* type : game_->types()) {
    if (internal::HasStandIn(type->options)) continue;
    const auto number = static_cast<uint32_t>(listed_.size());
    listed_.push_back(type);
    numbers_.resize(std::max<size_t>(numbers_.size(), type->index + 1));
    numbers_[type->index] = number;
    if (type == game_->input_type()) description_.input = static_cast<int32_t>(number);
    records_.push_back({.name = game_->NameOf(*type).c_str(),
                        .full_name = type->full_name.c_str(),
                        .type = Describe(*type),
                        .defaults = type->defaults.data(),
                        .role = static_cast<int32_t>(type->options.role),
                        .enableable = type->options.enableable ? 1 : 0});
    if (type->options.StaysOnServer()) continue;
    internal::WriteType(game_->Describe(*type), out);
    out.Unsigned(static_cast<uint64_t>(type->options.role));
    for (const Lane lane : type->defaults) out.Signed(lane);
  }
  description_.fingerprint = HashBytes(shapes);
  description_.game = game_->name().c_str();
  description_.version = game_->version();
  description_.records = records_.data();
  description_.record_count = static_cast<uint32_t>(records_.size());
}

const tactus_type* GameSchema::Describe(const TypeInfo& type) {
  std::vector<tactus_field>& fields = fields_.emplace_back();
  for (const FieldInfo& field : type.fields)
    fields.push_back(
        {field.name.c_str(), Describe(field.type), field.first_lane, field.options.required ? 1 : 0});
  std::vector<const char*>& names = enum_names_.emplace_back();
  for (const std::string& name : type.enum_names) names.push_back(name.c_str());
  const tactus_type* const element = type.element ? Describe(*type.element) : nullptr;
  return &types_.emplace_back(tactus_type{.kind = static_cast<int32_t>(type.kind),
                                          .lane_count = type.lane_count,
                                          .size = type.size,
                                          .name = type.name.c_str(),
                                          .element = element,
                                          .fields = fields.data(),
                                          .field_count = static_cast<uint32_t>(fields.size()),
                                          .enum_names = names.data(),
                                          .enum_count = static_cast<uint32_t>(names.size())});
}

Result<const RecordType*> GameSchema::Find(uint32_t record) const {
  if (record < listed_.size()) return listed_[record];
  return InvalidArgument(
      Concat("the game has ", records_.size(), " records, so none has the number ", record));
}

Result<const RecordType*> GameSchema::Find(std::string_view name) const {
  if (const RecordType* type = game_->FindType(name)) return type;
  std::vector<std::string_view> names;
  names.reserve(records_.size());
  for (const tactus_record& record : records_) names.emplace_back(record.name);
  return InvalidArgument(Concat("the game has no record named ", Quote(name), DidYouMean(name, names)));
}

Games::Games(const std::shared_ptr<const Game>& own) : registry_(own) {
  schemas_.emplace_back(own);
  if (const auto* guests = own->FindExtension<GuestGames>()) {
    for (const std::shared_ptr<const Game>& guest : guests->games()) schemas_.emplace_back(guest);
  }
  for (const GameSchema& schema : schemas_) descriptions_.push_back(schema.description());
}

Result<const Games*> Games::Get() {
  static const auto* const kGames = new Result<const Games*>([]() -> Result<const Games*> {
    const Result<std::shared_ptr<const Game>> own = BuildGame(DefineGame);
    if (!own.ok()) return own.status().Within("the game does not build");
    return new Games(*own);
  }());
  return *kGames;
}

const GameSchema& Games::SchemaOf(const Game& game) const {
  return *std::ranges::find(schemas_, &game, [](const GameSchema& schema) { return schema.game().get(); });
}

}  // namespace tactus::capi
