#include "sim/ecs/image/lane_converter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/base/text.h"
#include "sim/math/fixed.h"

namespace tactus::internal {
namespace {

using enum TypeKind;

constexpr Lane kFixedOne = Fixed(1).raw();

bool IsNumber(const TypeInfo& type) {
  return type.kind == kBool || type.kind == kSigned || type.kind == kUnsigned || type.kind == kFixed;
}
bool IsVector(const TypeInfo& type) { return type.kind == kVec2 || type.kind == kVec3; }
bool SameTarget(const TypeInfo& a, const TypeInfo& b) { return a.kind != kProtoId || a.name == b.name; }

// Every value of the one is a value of the other, with the same meaning. Containers' items are not looked at.
bool Widens(const TypeInfo& stored, const TypeInfo& current) {
  if (stored.kind == kUnsigned && current.kind == kSigned) return stored.size < current.size;
  return stored.kind == current.kind && stored.size <= current.size && SameTarget(stored, current);
}

// Some values of the one are values of the other.
bool Converts(const TypeInfo& stored, const TypeInfo& current) {
  if (stored.element || current.element)
    return Converts(stored.element ? *stored.element : stored, current.element ? *current.element : current);
  return (stored.kind == current.kind && SameTarget(stored, current)) ||
         (IsNumber(stored) && IsNumber(current)) || (IsVector(stored) && IsVector(current));
}

class Matcher {
 public:
  explicit Matcher(std::string_view advice) : advice_(advice) {}

  bool identical() const { return identical_; }

  Status MatchFields(const TypeInfo& stored, const TypeInfo& current) {
    identical_ = identical_ && stored.lane_count == current.lane_count &&
                 stored.fields.size() == current.fields.size();
    for (const FieldInfo& field : stored.fields) {
      const FieldInfo* match = current.FindField(field.name);
      if (match == nullptr) {
        return Refuse(Concat("the field ", Quote(field.name), " no longer exists"),
                      Concat(InstructionText("RenameField", {stored.name, field.name, ""}), " or ",
                             InstructionText("DropField", {stored.name, field.name})));
      }
      identical_ = identical_ && field.first_lane == match->first_lane;
      TACTUS_RETURN_IF_ERROR(Match(stored.name, field, field.type, match->type).Within(match->name));
    }
    return {};
  }

 private:
  // The types are the field's own, or those of its items.
  Status Match(std::string_view record, const FieldInfo& field, const TypeInfo& stored,
               const TypeInfo& current) {
    const bool widens = Widens(stored, current);
    const bool converts = Converts(stored, current);
    if (!widens && !(converts && AllowsConversion(field))) {
      return Refuse(Concat("it was saved as ", Quote(TypeName(stored)), " and is now ", TypeName(current)),
                    InstructionText(converts ? "ConvertField" : "DropField", {record, field.name}));
    }
    identical_ = identical_ && widens && stored.lane_count == current.lane_count &&
                 stored.enum_names == current.enum_names;
    if (stored.element || current.element) {
      return Match(record, field, stored.element ? *stored.element : stored,
                   current.element ? *current.element : current);
    }
    for (const std::string& name : stored.enum_names) {
      if (std::ranges::count(current.enum_names, name) != 0) continue;
      return Refuse(Concat("the value ", Quote(name), " no longer exists"),
                    InstructionText("RenameValue", {record, field.name, name, ""}));
    }
    return stored.kind == kRecord ? MatchFields(stored, current) : Status();
  }

  Status Refuse(std::string_view cause, std::string_view instruction) const {
    return FailedPrecondition(Concat(cause, advice_, advice_.empty() ? "" : instruction));
  }

  std::string_view advice_;
  bool identical_ = true;
};

Status DoesNotFit(std::string_view value, const TypeInfo& current) {
  return FailedPrecondition(Concat(value, " cannot be converted to ", TypeName(current), " without loss"));
}

std::optional<Lane> ConvertNumber(const TypeInfo& stored, const TypeInfo& current, Lane lane) {
  if (stored.kind == kFixed && lane % kFixedOne != 0) return std::nullopt;
  // A uint64 above 2^63 fits no other type.
  if (stored.kind == kUnsigned && lane < 0) return std::nullopt;
  const Lane whole = stored.kind == kFixed ? lane / kFixedOne : lane;
  const auto [min, max] = current.kind == kBool ? std::pair<Lane, Lane>(0, 1)
                          : current.kind == kFixed
                              ? std::pair(Fixed::Min().FloorToInt(), Fixed::Max().FloorToInt())
                              : current.IntegerRange();
  if (whole < min || whole > max) return std::nullopt;
  return current.kind == kFixed ? whole * kFixedOne : whole;
}

Status ConvertValue(const TypeInfo& stored, const TypeInfo& current, std::span<const Lane> from,
                    std::span<Lane> to);

// A side that is no container holds exactly one item.
Status ConvertItems(const TypeInfo& stored, const TypeInfo& current, std::span<const Lane> from,
                    std::span<Lane> to) {
  const size_t count = stored.element ? stored.ItemCount(from) : 1;
  if (current.element ? std::cmp_greater(count, current.capacity()) : count != 1)
    return DoesNotFit(Concat("a value of ", count, " items"), current);
  if (!current.element) return ConvertValue(*stored.element, current, stored.Item(from, 0), to);

  std::ranges::fill(to, 0);
  to[0] = static_cast<Lane>(count);
  for (size_t i = 0; i < count; ++i) {
    const std::span<Lane> item = current.Item(to, i);
    std::ranges::copy(current.element->defaults, item.begin());
    TACTUS_RETURN_IF_ERROR(stored.element
                               ? ConvertValue(*stored.element, *current.element, stored.Item(from, i), item)
                               : ConvertValue(stored, *current.element, from, item));
  }
  return {};
}

// `to` starts as the default value.
Status ConvertValue(const TypeInfo& stored, const TypeInfo& current, std::span<const Lane> from,
                    std::span<Lane> to) {
  if (stored.element || current.element) return ConvertItems(stored, current, from, to);
  if (stored.kind == kRecord) {
    for (const FieldInfo& field : stored.fields) {
      const FieldInfo& match = *current.FindField(field.name);
      TACTUS_RETURN_IF_ERROR(
          ConvertValue(field.type, match.type, field.In(from), match.In(to)).Within(match.name));
    }
    return {};
  }
  std::ranges::fill(to, 0);
  if (stored.kind == kEnum && static_cast<uint64_t>(from[0]) < stored.enum_names.size()) {
    to[0] = std::ranges::find(current.enum_names, stored.enum_names[static_cast<size_t>(from[0])]) -
            current.enum_names.begin();
  } else if (Widens(stored, current)) {
    std::ranges::copy(from, to.begin());
  } else if (IsNumber(stored)) {
    const std::optional<Lane> number = ConvertNumber(stored, current, from[0]);
    if (!number) return DoesNotFit("its number", current);
    to[0] = *number;
  } else if (IsVector(stored)) {
    if (stored.kind == kVec3 && from[2] != 0) return DoesNotFit("a vector with a z", current);
    std::ranges::copy(from.first(2), to.begin());
  } else {
    const std::string_view text = UnpackText(from);
    if (text.size() > current.size) return DoesNotFit(Quote(text), current);
    PackText(text, to);
  }
  return {};
}

}  // namespace

std::string InstructionText(std::string_view name, std::initializer_list<std::string_view> arguments) {
  std::string list;
  for (const std::string_view argument : arguments) {
    std::string text = argument.empty() ? "..." : Quote(argument);
    std::ranges::replace(text, '\'', '"');
    list.append(list.empty() ? "" : ", ").append(text);
  }
  return Concat(name, "(", list, ")");
}

Result<LaneConverter> LaneConverter::Create(const TypeInfo& stored, const TypeInfo& current,
                                            std::string_view advice) {
  Matcher matcher(advice);
  TACTUS_RETURN_IF_ERROR(matcher.MatchFields(stored, current).Within(current.name));
  return LaneConverter(stored, current, matcher.identical());
}

Status LaneConverter::Convert(std::span<const Lane> stored, std::span<Lane> current) const {
  std::ranges::copy(identical_ ? stored : std::span(current_->defaults), current.begin());
  return identical_ ? Status() : ConvertValue(*stored_, *current_, stored, current).Within(current_->name);
}

}  // namespace tactus::internal
