// The C API's functions that read a world and its events.
#include <algorithm>
#include <span>
#include "clients/c/core/calls.h"
#include "clients/c/core/columns.h"
#include "clients/c/core/field_path.h"
#include "sim/base/text.h"

namespace tactus::capi {
namespace {

// Gives the program the size of an answer, and fails unless its array has room for that.
Status CheckRoom(size_t size, const void* array, uint32_t capacity, uint32_t* count) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(count, "count"));
  *count = static_cast<uint32_t>(std::min<size_t>(size, UINT32_MAX));
  if (size > capacity)
    return OutOfRange(Concat("the answer has ", size, " items, and there is room for ", capacity));
  return size == 0 ? Status() : CheckPointer(array, "the array");
}

Status GiveLanes(std::span<const Lane> answer, int64_t* lanes, uint32_t capacity, uint32_t* count) {
  TACTUS_RETURN_IF_ERROR(CheckRoom(answer.size(), lanes, capacity, count));
  std::ranges::copy(answer, lanes);
  return {};
}

Status LendNumbers(std::span<const double> answer, const double** numbers, uint32_t* count) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(numbers, "numbers"));
  TACTUS_RETURN_IF_ERROR(CheckPointer(count, "count"));
  *numbers = answer.data();
  *count = static_cast<uint32_t>(answer.size());
  return {};
}

template <class Number>
tactus_code GiveColumn(tactus_client client, tactus_group group, const char* path, Number* numbers,
                       uint32_t capacity, uint32_t* count) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const FieldPath field, ParsePath(world, path));
    TACTUS_ASSIGN_OR_RETURN(const uint32_t width, field.Width());
    TACTUS_ASSIGN_OR_RETURN(const Tables tables, world.groups().TablesOf(group));
    TACTUS_RETURN_IF_ERROR(CheckRoom(RowCount(tables) * width, numbers, capacity, count));
    ReadNumbers(world.drawn(), tables, field, self.scratch(), numbers);
    return {};
  });
}

// A field, with the lanes of the record that has it.
struct FoundField {
  FieldPath path;
  std::span<const Lane> lanes;
};

Result<FoundField> FindInEntity(ShownWorld& world, tactus_entity entity, const char* path) {
  TACTUS_ASSIGN_OR_RETURN(const FieldPath field, ParsePath(world, path));
  TACTUS_ASSIGN_OR_RETURN(const std::span<const Lane> lanes, world.ReadRecord(entity, field.record()));
  return FoundField{field, lanes};
}

Result<FoundField> FindInEvent(const Client& client, const ShownWorld& world, uint32_t index,
                               const char* path) {
  const tactus_news news = client.news().Describe();
  if (index >= news.event_count)
    return OutOfRange(Concat("the last update brought ", news.event_count, " events, so none is at ", index));
  const tactus_event& event = news.events[index];
  if (event.record < 0) return NotFound("this build lacks the event " + Quote(event.type));
  TACTUS_ASSIGN_OR_RETURN(const std::string_view text, CheckText(path, "path"));
  TACTUS_ASSIGN_OR_RETURN(const RecordType* type, world.schema().Find(static_cast<uint32_t>(event.record)));
  TACTUS_ASSIGN_OR_RETURN(const FieldPath field, FieldPath::Parse(*type, text));
  return FoundField{field, {event.lanes, event.lane_count}};
}

Status GiveNumber(const Result<FoundField>& field, double* value) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(value, "value"));
  TACTUS_RETURN_IF_ERROR(field.status());
  TACTUS_ASSIGN_OR_RETURN(*value, field->path.GetNumber(field->lanes));
  return {};
}

Status GiveText(Client& client, const ShownWorld& world, const Result<FoundField>& field, const char** text) {
  TACTUS_RETURN_IF_ERROR(CheckPointer(text, "text"));
  TACTUS_RETURN_IF_ERROR(field.status());
  TACTUS_ASSIGN_OR_RETURN(std::string answer, field->path.GetText(field->lanes, world.content()));
  *text = client.Keep(std::move(answer)).c_str();
  return {};
}

}  // namespace

extern "C" {

TACTUS_API tactus_code tactus_get_world(tactus_client client, tactus_world* world) {
  return WithWorld(client, [&](Client& self, ShownWorld& shown) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(world, "world"));
    *world = shown.Describe();
    (*self.source())->Amend(*world);
    return {};
  });
}

TACTUS_API tactus_code tactus_select(tactus_client client, const char* components, tactus_group* group) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(group, "group"));
    TACTUS_ASSIGN_OR_RETURN(const std::string_view names, CheckText(components, "components"));
    TACTUS_ASSIGN_OR_RETURN(*group, world.groups().Select(world.schema(), names));
    return {};
  });
}

TACTUS_API tactus_code tactus_read_entities(tactus_client client, tactus_group group, tactus_entity* entities,
                                            uint32_t capacity, uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const Tables tables, world.groups().TablesOf(group));
    TACTUS_RETURN_IF_ERROR(CheckRoom(RowCount(tables), entities, capacity, count));
    ReadEntities(tables, entities);
    return {};
  });
}

TACTUS_API tactus_code tactus_read_floats(tactus_client client, tactus_group group, const char* path,
                                          float* numbers, uint32_t capacity, uint32_t* count) {
  return GiveColumn(client, group, path, numbers, capacity, count);
}

TACTUS_API tactus_code tactus_read_doubles(tactus_client client, tactus_group group, const char* path,
                                           double* numbers, uint32_t capacity, uint32_t* count) {
  return GiveColumn(client, group, path, numbers, capacity, count);
}

TACTUS_API tactus_code tactus_read_records(tactus_client client, tactus_group group, uint32_t record,
                                           int64_t* lanes, uint32_t capacity, uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type, world.schema().Find(record));
    if (type->is_buffer())
      return InvalidArgument(type->name + " is a buffer, so read it for one entity at a time");
    TACTUS_ASSIGN_OR_RETURN(const Tables tables, world.groups().TablesOf(group));
    TACTUS_RETURN_IF_ERROR(CheckRoom(RowCount(tables) * type->lane_count, lanes, capacity, count));
    ReadLanes(world.drawn(), tables, *type, lanes);
    return {};
  });
}

TACTUS_API tactus_code tactus_get_record(tactus_client client, tactus_entity entity, uint32_t record,
                                         int64_t* lanes, uint32_t capacity, uint32_t* count,
                                         tactus_bool* enabled) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type, world.schema().Find(record));
    TACTUS_ASSIGN_OR_RETURN(const std::span<const Lane> answer, world.ReadRecord(entity, *type));
    if (enabled != nullptr) *enabled = world.IsEnabled(entity, *type) ? 1 : 0;
    return GiveLanes(answer, lanes, capacity, count);
  });
}

TACTUS_API tactus_code tactus_get_prototype_record(tactus_client client, const char* prototype,
                                                   uint32_t record, int64_t* lanes, uint32_t capacity,
                                                   uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view id, CheckText(prototype, "prototype"));
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type, world.schema().Find(record));
    TACTUS_ASSIGN_OR_RETURN(const std::span<const Lane> answer, world.ReadPrototype(id, *type));
    return GiveLanes(answer, lanes, capacity, count);
  });
}

TACTUS_API tactus_code tactus_find_entity(tactus_client client, tactus_entity entity,
                                          tactus_entity_info* info) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(info, "info"));
    *info = world.FindEntity(Entity::FromId(entity));
    return {};
  });
}

TACTUS_API tactus_code tactus_get_number(tactus_client client, tactus_entity entity, const char* path,
                                         double* value) {
  return WithWorld(client, [&](Client&, ShownWorld& world) {
    return GiveNumber(FindInEntity(world, entity, path), value);
  });
}

TACTUS_API tactus_code tactus_get_text(tactus_client client, tactus_entity entity, const char* path,
                                       const char** text) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) {
    return GiveText(self, world, FindInEntity(world, entity, path), text);
  });
}

TACTUS_API tactus_code tactus_get_event_number(tactus_client client, uint32_t index, const char* path,
                                               double* value) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) {
    return GiveNumber(FindInEvent(self, world, index, path), value);
  });
}

TACTUS_API tactus_code tactus_get_event_text(tactus_client client, uint32_t index, const char* path,
                                             const char** text) {
  return WithWorld(client, [&](Client& self, ShownWorld& world) {
    return GiveText(self, world, FindInEvent(self, world, index, path), text);
  });
}

TACTUS_API tactus_code tactus_get_hash(tactus_client client, uint64_t* hash, int64_t* tick) {
  return WithWorld(client, [&](Client& self, ShownWorld&) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(hash, "hash"));
    TACTUS_RETURN_IF_ERROR(CheckPointer(tick, "tick"));
    const WorldState* const state = (*self.source())->confirmed_state();
    if (state == nullptr)
      return FailedPrecondition("a ghost client has only part of a world, so it has no hash");
    *hash = state->Hash();
    *tick = state->tick();
    return {};
  });
}

TACTUS_API tactus_code tactus_read_shapes(tactus_client client, tactus_group group, uint64_t* keys,
                                          uint32_t capacity, uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const Tables tables, world.groups().TablesOf(group));
    TACTUS_RETURN_IF_ERROR(CheckRoom(RowCount(tables), keys, capacity, count));
    ReadEntities(tables, keys);
    for (uint64_t& key : std::span(keys, *count))
      key = world.colliders().KeyOf(world.drawn(), Entity::FromId(key));
    return {};
  });
}

TACTUS_API tactus_code tactus_get_shape(tactus_client client, tactus_entity entity, const double** numbers,
                                        uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) {
    return LendNumbers(world.colliders().OutlinesOf(world.drawn(), Entity::FromId(entity)), numbers, count);
  });
}

TACTUS_API tactus_code tactus_find_contacts(tactus_client client, double min_x, double min_y, double max_x,
                                            double max_y, const double** numbers, uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    Box area{{0, 0, Fixed::Min()}, {0, 0, Fixed::Max()}};
    TACTUS_ASSIGN_OR_RETURN(area.min.x, ToFixed("min_x", min_x));
    TACTUS_ASSIGN_OR_RETURN(area.min.y, ToFixed("min_y", min_y));
    TACTUS_ASSIGN_OR_RETURN(area.max.x, ToFixed("max_x", max_x));
    TACTUS_ASSIGN_OR_RETURN(area.max.y, ToFixed("max_y", max_y));
    return LendNumbers(world.colliders().FindContacts(world.drawn(), area), numbers, count);
  });
}

TACTUS_API tactus_code tactus_find_markers(tactus_client client, const tactus_camera* camera,
                                           const tactus_marker** markers, uint32_t* count) {
  return WithWorld(client, [&](Client&, ShownWorld& world) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(markers, "markers"));
    TACTUS_RETURN_IF_ERROR(CheckPointer(count, "count"));
    TACTUS_ASSIGN_OR_RETURN(const std::span<const tactus_marker> found, world.FindMarkers(camera));
    *markers = found.data();
    *count = static_cast<uint32_t>(found.size());
    return {};
  });
}

}  // extern "C"
}  // namespace tactus::capi
