#include "services/cli/message_json.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "google/protobuf/util/time_util.h"
#include "sim/base/check.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::cli {
namespace {

namespace pb = google::protobuf;

Json ValueJson(const pb::Value& value);

// An object copies all that it holds whenever it grows, so this makes room first.
Json ObjectWithRoom(size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

// Adds a key that the object lacks, without looking for it.
void Append(Json& object, std::string_view key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json StructJson(const pb::Struct& fields) {
  Json object = ObjectWithRoom(fields.fields_size());
  for (const auto* field : SortedByKey(fields.fields()))
    Append(object, field->first, ValueJson(field->second));
  return object;
}

Json ListJson(const pb::ListValue& list) {
  Json::array_t items;
  items.reserve(list.values_size());
  for (const pb::Value& item : list.values()) items.push_back(ValueJson(item));
  return items;
}

Json ValueJson(const pb::Value& value) {
  if (value.has_bool_value()) return value.bool_value();
  if (value.has_number_value()) return value.number_value();
  if (value.has_string_value()) return value.string_value();
  if (value.has_struct_value()) return StructJson(value.struct_value());
  return value.has_list_value() ? ListJson(value.list_value()) : Json();
}

// A field's value, or its item at `index` if it is repeated.
Json ItemJson(const pb::Message& message, const pb::FieldDescriptor& field, int index = 0) {
  const pb::Reflection& reflection = *message.GetReflection();
  const auto read = [&](auto single, auto repeated) -> decltype(auto) {
    return field.is_repeated() ? (reflection.*repeated)(message, &field, index)
                               : (reflection.*single)(message, &field);
  };
  using R = pb::Reflection;
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return read(&R::GetBool, &R::GetRepeatedBool);
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return read(&R::GetInt32, &R::GetRepeatedInt32);
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return read(&R::GetInt64, &R::GetRepeatedInt64);
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return read(&R::GetUInt32, &R::GetRepeatedUInt32);
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return read(&R::GetUInt64, &R::GetRepeatedUInt64);
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return double{read(&R::GetFloat, &R::GetRepeatedFloat)};
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return read(&R::GetDouble, &R::GetRepeatedDouble);
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return read(&R::GetString, &R::GetRepeatedString);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return EnumWord(*field.enum_type(), read(&R::GetEnumValue, &R::GetRepeatedEnumValue));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return ToJson(field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, index)
                                    : reflection.GetMessage(message, &field));
}

void SetComponents(const pb::Map<std::string, v1::Component>& components, Json& object) {
  Json values = ObjectWithRoom(components.size());
  Json enabled = Json::object();
  for (const auto* entry : SortedByKey(components)) {
    const auto& [name, component] = *entry;
    Append(values, name,
           component.has_items() ? ListJson(component.items()) : StructJson(component.fields()));
    if (component.has_enabled()) Append(enabled, name, component.enabled());
  }
  Append(object, "components", std::move(values));
  if (!enabled.empty()) Append(object, "enabled", std::move(enabled));
}

void SetMoreItems(const v1::Ghost& ghost, Json& object) {
  Json buffers = ObjectWithRoom(ghost.more_items_size());
  for (const auto* entry : SortedByKey(ghost.more_items()))
    Append(buffers, entry->first, ListJson(entry->second));
  Append(object, "more_items", std::move(buffers));
}

template <class T>
const T* As(const pb::Message& message) {
  return message.GetDescriptor() == T::descriptor() ? static_cast<const T*>(&message) : nullptr;
}

// Maps are read by their own types, because reflection would copy them first.
void SetMap(const pb::Message& message, const pb::FieldDescriptor& field, Json& object) {
  if (const auto* entity = As<v1::Entity>(message)) return SetComponents(entity->components(), object);
  if (const auto* prototype = As<v1::Prototype>(message))
    return SetComponents(prototype->components(), object);
  const auto* ghost = As<v1::Ghost>(message);
  TACTUS_CHECK(ghost != nullptr, "this message's map has no JSON form");
  field.name() == "components" ? SetComponents(ghost->components(), object) : SetMoreItems(*ghost, object);
}

void SetField(const pb::Message& message, const pb::FieldDescriptor& field, Json& object) {
  const pb::Reflection& reflection = *message.GetReflection();
  const int count =
      field.is_repeated() ? reflection.FieldSize(message, &field) : reflection.HasField(message, &field);
  if (count == 0 && (field.has_presence() || As<v1::Ghost>(message) != nullptr)) return;
  if (field.is_map()) {
    SetMap(message, field, object);
  } else if (field.is_repeated()) {
    Json array = Json::array();
    for (int index = 0; index < count; ++index) array.push_back(ItemJson(message, field, index));
    Append(object, field.name(), std::move(array));
  } else {
    Append(object, field.name() == "entity_count" ? "entities" : field.name(), ItemJson(message, field));
  }
}

}  // namespace

Json ToJson(const pb::Message& message) {
  if (const auto* value = As<pb::Value>(message)) return ValueJson(*value);
  if (const auto* fields = As<pb::Struct>(message)) return StructJson(*fields);
  if (const auto* time = As<pb::Timestamp>(message)) return pb::util::TimeUtil::ToString(*time);
  if (const auto* vector = As<v1::Vector>(message))
    return Json::array({vector->x(), vector->y(), vector->z()});

  const pb::Descriptor& type = *message.GetDescriptor();
  Json object = ObjectWithRoom(type.field_count() + 1);  // With `id` or `enabled`.
  if (const auto* world = As<v1::World>(message)) Append(object, "id", LastSegment(world->name()));
  if (const auto* save = As<v1::Save>(message)) Append(object, "id", LastSegment(save->name()));
  for (int index = 0; index < type.field_count(); ++index) SetField(message, *type.field(index), object);
  return object;
}

std::string EnumWord(const pb::EnumDescriptor& type, int number) {
  const pb::EnumValueDescriptor* value = type.FindValueByNumber(number);
  if (value == nullptr) return absl::StrCat(number);
  constexpr std::string_view kZeroSuffix = "UNSPECIFIED";
  return absl::AsciiStrToLower(value->name().substr(type.value(0)->name().size() - kZeroSuffix.size()));
}

std::string LastSegment(std::string_view resource_name) {
  return std::string(resource_name.substr(resource_name.rfind('/') + 1));
}

}  // namespace tactus::cli
