#include "clients/csharp/generator/game_types.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/base/text.h"

namespace tactus::csharp {
namespace {

// Equal for two types that one C# type can stand for.
std::string ShapeOf(const TypeInfo& type) {
  std::string shape = Concat("(", static_cast<int>(type.kind), " ", type.size, " ");
  if (type.kind == TypeKind::kRecord) shape += type.name;
  for (const std::string& name : type.enum_names) shape += Concat(name.size(), ":", name);
  if (type.element) shape += ShapeOf(*type.element);
  for (const FieldInfo& field : type.fields) shape += Concat(" ", field.name, ShapeOf(field.type));
  for (const Lane lane : type.defaults) shape += Concat(" ", lane);
  return shape + ")";
}

// Empty for a type that neither C# nor the binding has.
std::string ScalarName(const TypeInfo& type) {
  const bool is_signed = type.kind == TypeKind::kSigned;
  switch (type.kind) {
    case TypeKind::kBool:
      return "bool";
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
      if (type.size == 8) return is_signed ? "sbyte" : "byte";
      return Concat(is_signed ? "" : "u", type.size == 16 ? "short" : type.size == 32 ? "int" : "long");
    case TypeKind::kFixed:
      return "global::Tactus.Fixed";
    case TypeKind::kVec2:
      return "global::Tactus.Vec2";
    case TypeKind::kVec3:
      return "global::Tactus.Vec3";
    case TypeKind::kAngle:
      return "global::Tactus.Angle";
    case TypeKind::kTimeSpan:
      return "global::Tactus.Duration";
    case TypeKind::kEntity:
      return "global::Tactus.Entity";
    case TypeKind::kProtoId:
      return "global::Tactus.ProtoId";
    case TypeKind::kEnum:
      return type.enum_names == std::vector<std::string>{"selected", "followed"} ? "global::Tactus.MarkerKind"
                                                                                 : "";
    default:
      return "";
  }
}

}  // namespace

bool IsNullable(const TypeInfo& type) {
  return type.kind == TypeKind::kOptional && type.element->kind != TypeKind::kOptional;
}

GameTypes::GameTypes(const Game& game) {
  std::vector<const RecordType*> records(game.types().begin(), game.types().end());
  std::erase_if(records, [](const RecordType* record) { return record->options.StaysOnServer(); });
  DeclareRecords(records);
  for (const RecordType* record : records) ProposeEnumNames(*record, "");
  for (const RecordType* record : records) DeclareFieldTypes(*record);
}

std::string GameTypes::Spell(const TypeInfo& type) const {
  if (IsNullable(type)) return Spell(*type.element) + "?";
  const std::string scalar = ScalarName(type);
  return scalar.empty() ? names_.at(ShapeOf(type)) : scalar;
}

void GameTypes::DeclareRecords(std::vector<const RecordType*> records) {
  // The game's own records choose first, so that a new built-in never renames one. Of those, a record that C#
  // can call by its very name goes before one that only comes out the same, as "weapon" does.
  std::ranges::stable_sort(records, {}, [](const RecordType* record) {
    return std::tuple(record->full_name != record->name, PascalCase(record->name) != record->name);
  });
  for (const RecordType* record : records) {
    std::string name = PascalCase(record->name);
    if (record->full_name != record->name && !scope_.IsFree(name)) name = PascalCase(record->full_name);
    const RecordRole role = record->options.role;
    const std::string suffix = role == RecordRole::kPrototype ? "Prototype" : PascalCase(RoleName(role));
    Declare({scope_.Claim(name, suffix), record, record});
  }
}

// A schema has no name for an enum, so it gets the shortest of those of its fields, each after its record's.
void GameTypes::ProposeEnumNames(const TypeInfo& type, const std::string& place) {
  if (type.kind == TypeKind::kEnum) {
    std::string& best = proposed_[ShapeOf(type)];
    if (best.empty() || place.size() < best.size()) best = place;
  }
  if (type.element) ProposeEnumNames(*type.element, place);
  for (const FieldInfo& field : type.fields)
    ProposeEnumNames(field.type, PascalCase(type.name) + PascalCase(field.name));
}

void GameTypes::DeclareFieldTypes(const TypeInfo& type) {
  if (type.element) DeclareFieldTypes(*type.element);
  for (const FieldInfo& field : type.fields) DeclareFieldTypes(field.type);
  if (!IsNullable(type) && ScalarName(type).empty() && !names_.contains(ShapeOf(type)))
    Declare({ChooseName(type), &type});
}

std::string GameTypes::ChooseName(const TypeInfo& type) {
  if (type.kind == TypeKind::kRecord) return scope_.Claim(PascalCase(type.name), "Part");
  if (type.kind == TypeKind::kEnum) return scope_.Claim(proposed_.at(ShapeOf(type)), "Enum");
  if (type.kind == TypeKind::kText) return scope_.Claim(Concat("Text", type.size), "Field");
  const std::string item = Spell(*type.element);
  return scope_.Claim(Concat(item.ends_with('?') ? "Optional" : "",
                             PascalCase(item.substr(item.rfind('.') + 1)), "List", type.capacity()),
                      "Field");
}

void GameTypes::Declare(Declaration declaration) {
  names_.try_emplace(ShapeOf(*declaration.type), declaration.name);
  declarations_.push_back(std::move(declaration));
}

}  // namespace tactus::csharp
