#include "sim/ecs/settings.h"

#include <algorithm>
#include <array>

#include "sim/base/check.h"
#include "sim/base/text.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/math/time_span.h"

namespace tactus {

SceneSettings::SceneSettings(const Game& game, const WorldSettings& world)
    : game_(&game), value_(RecordValue::Default(game.settings_type())) {
  SetWorld(world);
}

WorldSettings SceneSettings::world() const {
  RecordValue world = RecordValue::Default(TypeOf<WorldSettings>());
  for (const FieldInfo& field : world.type->fields) {
    std::ranges::copy(value_.type->FindField(field.name)->In(std::span(value_.lanes)),
                      field.In(std::span(world.lanes)).begin());
  }
  return FromLanes<WorldSettings>(world.lanes);
}

void SceneSettings::SetWorld(const WorldSettings& world) {
  const RecordValue given = ToValue(world);
  for (const FieldInfo& field : given.type->fields) {
    std::ranges::copy(field.In(std::span(given.lanes)),
                      value_.type->FindField(field.name)->In(lanes()).begin());
  }
}

SceneSettings& SceneSettings::SetSection(const RecordValue& section) {
  const auto sections = game_->settings_sections();
  const auto found = std::ranges::find(sections, section.type, &internal::SettingsSection::type);
  TACTUS_CHECK(found != sections.end(), "the game has no such section of settings");
  std::ranges::copy(section.lanes, value_.type->FindField(found->key)->In(lanes()).begin());
  return *this;
}

Status SceneSettings::Check() const {
  const WorldSettings settings = world();
  const auto any_prototype = [](std::string_view, uint64_t) { return true; };
  for (const FieldInfo& field : value_.type->fields) {
    TACTUS_RETURN_IF_ERROR(
        CheckField(field, field.In(std::span(value_.lanes)), {settings.dimensions, any_prototype})
            .Within(field.name));
  }
  if (!TimeSpan::TickLength(settings.tick_rate)) {
    return InvalidArgument(
        Concat("tick_rate: ", settings.tick_rate,
               " does not divide a second exactly; try 10, 20, 25, 30, 50, 60, 64, 120 or 128"));
  }
  if (settings.bounds && !settings.bounds->Contains(settings.bounds->min))
    return InvalidArgument("bounds: min must not be above max");
  for (const internal::SettingsSection& section : game_->settings_sections())
    TACTUS_RETURN_IF_ERROR(section.check(section.In(value_)).Within(section.key));
  return {};
}

Result<RecordType> internal::MakeSettingsType(std::span<SettingsSection> sections) {
  // Scene files use these keys for what is not a setting.
  constexpr std::array<std::string_view, 6> kOtherKeys = {"game",       "include", "prototypes",
                                                          "singletons", "spawn",   "type"};
  const RecordType& world = TypeOf<WorldSettings>();
  RecordType type;
  type.name = type.full_name = world.name;
  type.fields = world.fields;
  for (SettingsSection& section : sections) {
    const std::string key(ShortName(section.key));
    if (std::ranges::count(sections, key, &SettingsSection::key) == 0) section.key = key;
    if (type.FindField(section.key) != nullptr || std::ranges::count(kOtherKeys, section.key) > 0)
      return InvalidArgument(Concat("scenes already have the key ", Quote(section.key)));
    type.fields.push_back({section.key, *section.type});
  }
  if (type.fields.size() > 64) return InvalidArgument("scenes can have at most 64 keys of settings");
  // As in every record, the lanes are in order of their fields' names.
  std::vector<FieldInfo*> by_name;
  by_name.reserve(type.fields.size());
  for (FieldInfo& field : type.fields) by_name.push_back(&field);
  std::ranges::stable_sort(by_name, std::less(), &FieldInfo::name);
  for (FieldInfo* field : by_name) {
    const std::span<const Lane> defaults =
        world.FindField(field->name) ? field->In(std::span(world.defaults)) : field->type.defaults;
    type.defaults.insert(type.defaults.end(), defaults.begin(), defaults.end());
    field->first_lane = type.lane_count;
    type.lane_count += field->type.lane_count;
  }
  return type;
}

}  // namespace tactus
