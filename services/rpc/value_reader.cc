#include "services/rpc/value_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/math/text.h"

namespace tactus::rpc {
namespace {

using google::protobuf::ListValue;
using google::protobuf::Struct;
using google::protobuf::Value;

// A small request can name many wide items, so what it grows to needs its own limit.
constexpr size_t kMaxBufferLanes = size_t{1} << 21;

// The shortest text that gives this double, so 0.1 rounds just as it does in a scene.
Result<std::string> NumberText(double number) {
  if (!std::isfinite(number)) return InvalidArgument("must be a finite number");
  std::array<char, 32> text;
  return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr);
}

Result<std::string> ScalarText(const Value& value) {
  if (value.has_string_value()) return value.string_value();
  if (value.has_number_value()) return NumberText(value.number_value());
  if (value.has_bool_value()) return value.bool_value() ? "true" : "false";
  return InvalidArgument("must be a number, text, true or false");
}

template <class T>
Status Store(const Result<T>& parsed, Lane& lane) {
  if (!parsed.ok()) return parsed.status();
  if constexpr (std::is_integral_v<T>) {
    lane = static_cast<Lane>(*parsed);
  } else {
    lane = parsed->raw();
  }
  return {};
}

Result<bool> ParseBool(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return InvalidArgument("must be true or false, not " + Quote(text));
}

Result<int64_t> ParseEnum(const std::vector<std::string>& names, std::string_view text) {
  auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    found = std::ranges::find_if(names,
                                 [&](const std::string& name) { return absl::EqualsIgnoreCase(name, text); });
  }
  if (found != names.end()) return found - names.begin();
  return InvalidArgument(Concat("must be one of ", absl::StrJoin(names, ", "), ", not ", Quote(text)));
}

Status StoreText(const TypeInfo& type, std::string_view text, std::span<Lane> lanes) {
  if (text.size() > type.size || ValidTextLength(text) != text.size()) {
    return InvalidArgument(Concat("must be UTF-8 of at most ", type.size, " bytes, with no NUL"));
  }
  PackText(text, lanes);
  return {};
}

// A vector's numbers, from [x, y], {x, y} or "x, y". Empty for any other shape.
std::vector<Value> AxesOf(const Value& value) {
  std::vector<Value> axes(value.list_value().values().begin(), value.list_value().values().end());
  if (value.has_string_value()) {
    for (const std::string_view text : absl::StrSplit(value.string_value(), absl::MaxSplits(',', 3))) {
      axes.emplace_back().set_string_value(text);
    }
  }
  const auto& named = value.struct_value().fields();
  for (const char* name : {"x", "y", "z"}) {
    if (!named.contains(name)) break;
    axes.push_back(named.at(name));
  }
  if (axes.size() < named.size()) axes.clear();
  return axes;
}

class Reader {
 public:
  explicit Reader(const Content& content) : content_(content) {}

  Status ReadPatch(const v1::Component& component, Patch& patch) const {
    const RecordType& type = *patch.type;
    if (component.has_enabled()) patch.enabled = component.enabled();
    if (type.is_buffer() ? component.has_fields() : component.has_items()) {
      return InvalidArgument(type.is_buffer() ? "a buffer takes items, not fields"
                                              : "only a buffer takes items");
    }
    if (!component.has_items()) return ReadFields(type, component.fields(), patch.lanes, patch.fields);
    const size_t max_items = std::min(kMaxBufferItems, kMaxBufferLanes / type.lane_count);
    TACTUS_RETURN_IF_ERROR(CheckCount(component.items(), max_items));
    patch.fields = Patch::kAllFields;
    patch.lanes.resize(size_t{type.lane_count} * component.items().values_size());
    return ReadItems(type, component.items(), patch.lanes);
  }

 private:
  static Status CheckCount(const ListValue& list, size_t most) {
    if (std::cmp_less_equal(list.values_size(), most)) return {};
    return InvalidArgument(Concat("must have at most ", most, " items, not ", list.values_size()));
  }

  Status Read(const TypeInfo& type, const Value& value, std::span<Lane> lanes) const {
    std::ranges::fill(lanes, 0);
    switch (type.kind) {
      case TypeKind::kVec2:
      case TypeKind::kVec3:
        return ReadAxes(AxesOf(value), lanes);
      case TypeKind::kOptional:
        if (value.has_null_value()) return {};
        lanes[0] = 1;
        return Read(*type.element, value, lanes.subspan(1));
      case TypeKind::kList:
        if (!value.has_list_value() && !value.has_null_value()) return InvalidArgument("must be a list");
        TACTUS_RETURN_IF_ERROR(CheckCount(value.list_value(), type.size));
        lanes[0] = value.list_value().values_size();
        return ReadItems(*type.element, value.list_value(), lanes.subspan(1));
      case TypeKind::kRecord:
        return ReadRecord(type, value, lanes);
      default:
        return ReadScalar(type, value, lanes);
    }
  }

  Status ReadScalar(const TypeInfo& type, const Value& value, std::span<Lane> lanes) const {
    const Result<std::string> text = ScalarText(value);
    if (!text.ok()) return text.status();
    switch (type.kind) {
      case TypeKind::kBool:
        return Store(ParseBool(*text), lanes[0]);
      case TypeKind::kEnum:
        return Store(ParseEnum(type.enum_names, *text), lanes[0]);
      case TypeKind::kFixed:
        return Store(ParseFixed(*text), lanes[0]);
      case TypeKind::kAngle:
        return Store(ParseAngle(*text), lanes[0]);
      case TypeKind::kTimeSpan:
        return Store(ParseTimeSpan(*text), lanes[0]);
      case TypeKind::kProtoId:
        return Store(content_.Resolve(type.name, *text), lanes[0]);
      case TypeKind::kText:
        return StoreText(type, *text, lanes);
      default:
        break;
    }
    if (std::abs(value.number_value()) >= static_cast<double>(kExactDoubleLimit)) {
      return InvalidArgument("a whole number of 2^53 or more must be given as text");
    }
    return type.kind == TypeKind::kSigned ? Store(ParseInteger(*text), lanes[0])
                                          : Store(ParseUnsigned(*text), lanes[0]);
  }

  Status ReadAxes(const std::vector<Value>& axes, std::span<Lane> lanes) const {
    if (axes.size() < 2 || axes.size() > lanes.size()) {
      return InvalidArgument(lanes.size() == 2 ? "must be [x, y]" : "must be [x, y] or [x, y, z]");
    }
    for (size_t i = 0; i < axes.size(); ++i) {
      TACTUS_RETURN_IF_ERROR(ReadScalar({.kind = TypeKind::kFixed}, axes[i], lanes.subspan(i, 1)));
    }
    return {};
  }

  Status ReadItems(const TypeInfo& item, const ListValue& list, std::span<Lane> lanes) const {
    for (int i = 0; i < list.values_size(); ++i) {
      const Status status =
          Read(item, list.values(i), lanes.subspan(size_t{item.lane_count} * i, item.lane_count));
      if (!status.ok()) return status.Within(Concat("item ", i + 1));
    }
    return {};
  }

  // A record inside a field or a buffer is given whole. One with a single field may be just that field.
  Status ReadRecord(const TypeInfo& type, const Value& value, std::span<Lane> lanes) const {
    if (type.fields.size() == 1 && !value.has_struct_value()) return Read(type.fields[0].type, value, lanes);
    if (!value.has_struct_value()) return InvalidArgument("must be an object");
    std::ranges::copy(type.defaults, lanes.begin());
    uint64_t given = 0;
    TACTUS_RETURN_IF_ERROR(ReadFields(type, value.struct_value(), lanes, given));
    for (const FieldInfo& field : type.fields) {
      const bool missing = field.options.required && !value.struct_value().fields().contains(field.name);
      if (missing) return InvalidArgument(Quote(field.name) + " is missing");
    }
    return {};
  }

  Status ReadFields(const TypeInfo& type, const Struct& object, std::span<Lane> lanes,
                    uint64_t& given) const {
    for (const auto& [name, value] : object.fields()) {
      const FieldInfo* field = type.FindField(name);
      if (field == nullptr) return UnknownField(type, name);
      TACTUS_RETURN_IF_ERROR(Read(field->type, value, field->In(lanes)).Within(name));
      given |= uint64_t{1} << (field - type.fields.data());
    }
    return {};
  }

  static Status UnknownField(const TypeInfo& type, std::string_view name) {
    std::vector<std::string_view> names;
    names.reserve(type.fields.size());
    for (const FieldInfo& field : type.fields) names.push_back(field.name);
    return InvalidArgument(Concat("unknown field ", Quote(name), DidYouMean(name, names)));
  }

  const Content& content_;
};

// A name that is wrong inside a request is a bad argument, whatever the simulation calls it.
template <class T>
absl::StatusOr<T> AsArgument(const Result<T>& result) {
  if (!result.ok()) return absl::InvalidArgumentError(result.status().message());
  return *result;
}

}  // namespace

absl::StatusOr<Fixed> ReadFixed(std::string_view what, double number) {
  const Result<std::string> text = NumberText(number);
  const Result<Fixed> fixed = text.ok() ? ParseFixed(*text) : text.status();
  if (!fixed.ok()) return ToAbsl(fixed.status().Within(std::string(what)));
  return *fixed;
}

absl::StatusOr<Vec3> ReadVector(std::string_view what, const v1::Vector& vector) {
  Vec3 read;
  ASSIGN_OR_RETURN(read.x, ReadFixed(what, vector.x()));
  ASSIGN_OR_RETURN(read.y, ReadFixed(what, vector.y()));
  ASSIGN_OR_RETURN(read.z, ReadFixed(what, vector.z()));
  return read;
}

absl::StatusOr<Box> ReadBox(std::string_view what, const v1::Box& box) {
  Box read;
  ASSIGN_OR_RETURN(read.min, ReadVector(what, box.min()));
  ASSIGN_OR_RETURN(read.max, ReadVector(what, box.max()));
  if (!read.Contains(read.min))
    return absl::InvalidArgumentError(Concat(what, ": min must not be above max"));
  return read;
}

absl::StatusOr<const RecordType*> ReadComponentType(const Content& content, std::string_view name) {
  return AsArgument(content.game().GetType(name, RecordRole::kComponent));
}

absl::StatusOr<EntityProtoId> ReadPrototypeId(const Content& content, std::string_view id) {
  ASSIGN_OR_RETURN(const uint64_t hash, AsArgument(content.Resolve("entity", id)));
  return EntityProtoId::FromHash(hash);
}

absl::StatusOr<std::vector<Lane>> ReadRecord(std::string_view what, const Content& content,
                                             const RecordType& type, const Struct& fields) {
  v1::Component component;
  *component.mutable_fields() = fields;
  Patch patch{.type = &type, .lanes = type.defaults};
  const Status status = Reader(content).ReadPatch(component, patch).Within(std::string(what));
  if (!status.ok()) return absl::InvalidArgumentError(status.message());
  return std::move(patch.lanes);
}

absl::StatusOr<std::vector<Patch>> ReadPatches(const Content& content, const ComponentMap& components) {
  std::vector<Patch> patches;
  for (const auto& [name, component] : components) {
    ASSIGN_OR_RETURN(const RecordType* type, ReadComponentType(content, name));
    patches.push_back({.type = type, .lanes = RecordValue::Default(*type).lanes, .fields = 0});
    const Status status = Reader(content).ReadPatch(component, patches.back()).Within(name);
    if (!status.ok()) return absl::InvalidArgumentError(status.message());
  }
  // A map has no order, and a command's effect can depend on one.
  std::ranges::sort(patches, {}, [](const Patch& patch) -> const std::string& { return patch.type->name; });
  return patches;
}

}  // namespace tactus::rpc
