#include "services/rpc/value_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string>

#include "services/base/status.h"
#include "services/content/value_reader.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/math/text.h"

namespace tactus::rpc {
namespace {

using content::Entry;
using content::Node;
using google::protobuf::ListValue;
using google::protobuf::Struct;
using google::protobuf::Value;

// A small request can name many wide items, so what it grows to needs its own limit.
constexpr size_t kMaxBufferLanes = size_t{1} << 21;
// A value can take two bytes in a request, and takes about 80 as a node.
constexpr size_t kMaxCallValues = 3'000'000;

using Digits = std::array<char, 32>;

// The shortest text that gives this double, so 0.1 rounds just as it does in a scene. A whole number has no
// exponent, since it may be meant as text or as an id.
std::string_view NumberText(double number, Digits& digits) {
  char* const end = digits.data() + digits.size();
  if (std::abs(number) < static_cast<double>(kExactDoubleLimit) && number == std::trunc(number))
    return {digits.data(), std::to_chars(digits.data(), end, static_cast<int64_t>(number)).ptr};
  return {digits.data(), std::to_chars(digits.data(), end, number).ptr};
}

// Turns the values of one call into nodes, and reads those. The nodes refer to the call's own text.
class CallReader final : private content::ValueOrigin {
 public:
  explicit CallReader(const Content& content) : content_(content) {}

  // The first error.
  absl::Status status() const { return diagnostics_.ToStatus(); }

  // Returns the fields that were given, as in Patch::fields.
  uint64_t ReadFields(std::string_view what, const RecordType& type, const Struct& fields,
                      std::span<Lane> lanes) {
    return values_.ReadFields(type, ToEntries(fields), lanes, what);
  }

  void ReadPatch(std::string_view what, const v1::Component& component, Patch& patch) {
    const RecordType& type = *patch.type;
    if (component.has_enabled()) patch.enabled = component.enabled();
    if (type.is_buffer() ? component.has_fields() : component.has_items()) {
      diagnostics_.Error({}, Concat(what, type.is_buffer() ? ": a buffer takes items, not fields"
                                                           : ": only a buffer takes items"));
    } else if (component.has_items()) {
      const Node list{.kind = Node::Kind::kList, .items = ToItems(component.items())};
      const auto items =
          ItemsOf(&list, what, diagnostics_, std::min(kMaxBufferItems, kMaxBufferLanes / type.lane_count));
      patch.fields = Patch::kAllFields;
      patch.lanes.resize(type.lane_count * items.size());
      values_.ReadItems(type, items, patch.lanes, what);
    } else {
      patch.fields = ReadFields(what, type, component.fields(), patch.lanes);
    }
  }

 private:
  bool is_call() const override { return true; }

  void CheckId(std::string_view kind, const Node& id, std::string_view what) override {
    const Result<uint64_t> hash = content_.Resolve(kind, id.text);
    if (!hash.ok()) diagnostics_.Error({}, Concat(what, ": ", hash.status().message()));
  }

  Status CheckLimits(const TypeInfo& /*type*/, const FieldOptions& /*limits*/,
                     std::span<const Lane> /*lanes*/) const override {
    return {};
  }

  const Node* ToNode(const Value& value) {
    Node& node = store_.Add({.kind = Node::Kind::kScalar});
    if (value.has_string_value()) {
      node.text = value.string_value();
    } else if (value.has_bool_value()) {
      node.text = value.bool_value() ? "true" : "false";
    } else if (value.has_list_value()) {
      node = {.kind = Node::Kind::kList, .items = ToItems(value.list_value())};
    } else if (value.has_struct_value()) {
      node = {.kind = Node::Kind::kMap, .entries = ToEntries(value.struct_value())};
    } else if (!value.has_number_value()) {
      node.kind = Node::Kind::kNull;
    } else if (std::isfinite(value.number_value())) {
      Digits digits;
      node.text = store_.Keep(NumberText(value.number_value(), digits));
      node.may_be_rounded = std::abs(value.number_value()) >= static_cast<double>(kExactDoubleLimit);
    } else {
      node.kind = Node::Kind::kNotFinite;
    }
    return &node;
  }

  // False, with an error, if the call has too many with these.
  bool Count(size_t values) {
    value_count_ += values;
    if (value_count_ <= kMaxCallValues) return true;
    diagnostics_.Stop({}, Concat("too many values; the limit is ", kMaxCallValues));
    return false;
  }

  std::span<const Node* const> ToItems(const ListValue& list) {
    if (!Count(list.values_size())) return {};
    const std::span<const Node*> items = store_.Allocate<const Node*>(list.values_size());
    std::ranges::transform(list.values(), items.begin(), [&](const Value& item) { return ToNode(item); });
    return items;
  }

  std::span<const Entry> ToEntries(const Struct& object) {
    if (!Count(object.fields().size())) return {};
    const std::span<Entry> entries = store_.Allocate<Entry>(object.fields().size());
    auto next = entries.begin();
    for (const auto& [name, value] : object.fields())
      *next++ = {&store_.Add({.kind = Node::Kind::kScalar, .text = name}), ToNode(value)};
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
  }

  const Content& content_;
  size_t value_count_ = 0;
  content::Diagnostics diagnostics_{content::Checking::kFirstError};
  content::NodeStore store_{diagnostics_};
  content::ValueReader values_{*this, diagnostics_};
};

// A name that is wrong inside a request is a bad argument, whatever the simulation calls it.
template <class T>
absl::StatusOr<T> AsArgument(const Result<T>& result) {
  if (!result.ok()) return absl::InvalidArgumentError(result.status().message());
  return *result;
}

}  // namespace

absl::StatusOr<Fixed> ReadFixed(std::string_view what, double number) {
  Digits digits;
  const Result<Fixed> fixed = std::isfinite(number) ? ParseFixed(NumberText(number, digits))
                                                    : InvalidArgument("must be a finite number");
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
  CallReader reader(content);
  std::vector<Lane> lanes = type.defaults;
  reader.ReadFields(what, type, fields, lanes);
  RETURN_IF_ERROR(reader.status());
  return lanes;
}

absl::StatusOr<std::vector<Patch>> ReadPatches(const Content& content, const ComponentMap& components) {
  CallReader reader(content);
  std::vector<Patch> patches;
  for (const auto& [name, component] : components) {
    ASSIGN_OR_RETURN(const RecordType* type, ReadComponentType(content, name));
    patches.push_back({.type = type, .lanes = RecordValue::Default(*type).lanes, .fields = 0});
    reader.ReadPatch(name, component, patches.back());
    RETURN_IF_ERROR(reader.status());
  }
  // A map has no order, and a command's effect can depend on one.
  std::ranges::sort(patches, NameIsLess, &Patch::type);
  // A built-in has two names.
  const auto repeated = std::ranges::adjacent_find(patches, {}, &Patch::type);
  if (repeated != patches.end()) return absl::InvalidArgumentError(repeated->type->name + " is given twice");
  return patches;
}

}  // namespace tactus::rpc
