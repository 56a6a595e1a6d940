#include "clients/c/core/field_path.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "sim/base/text.h"
#include "sim/math/text.h"

namespace tactus::capi {
namespace {

constexpr double kTwoTo32 = 4'294'967'296.0;
constexpr double kTwoTo63 = 9'223'372'036'854'775'808.0;

bool FitsLane(double number) { return number >= -kTwoTo63 && number < kTwoTo63; }

template <class T>
Result<Lane> LaneOf(const Result<T>& parsed) {
  TACTUS_RETURN_IF_ERROR(parsed.status());
  return static_cast<Lane>(parsed->raw());
}

// Gives an item that has just come to exist its defaults.
void StartItem(const TypeInfo& container, std::span<Lane> lanes, size_t item) {
  std::ranges::copy(container.element->defaults, container.Item(lanes, item).begin());
}

}  // namespace

Result<Fixed> ToFixed(std::string_view what, double number) {
  const double raw = std::round(number * Fixed::kRawOne);
  if (!FitsLane(raw)) return InvalidArgument(Concat(what, " must be finite, and below 2^47 in size"));
  return Fixed::FromRaw(static_cast<int64_t>(raw));
}

Result<FieldPath> FieldPath::Parse(const GameSchema& schema, std::string_view path) {
  return AtValue(Walk(schema, path));
}

Result<FieldPath> FieldPath::Parse(const RecordType& record, std::string_view path) {
  return AtValue(Walk(record, path, path));
}

Result<FieldPath> FieldPath::ParseRecord(const GameSchema& schema, std::string_view path) {
  TACTUS_ASSIGN_OR_RETURN(FieldPath field, Walk(schema, path));
  if (field.kind_ != TypeKind::kRecord) return field.Refuse("is not a record");
  return field;
}

Result<FieldPath> FieldPath::AtValue(Result<FieldPath> walked) {
  TACTUS_RETURN_IF_ERROR(walked.status());
  if (walked->kind_ == TypeKind::kRecord) return walked->Refuse("needs the name of a field");
  if (walked->kind_ == TypeKind::kList) return walked->Refuse("needs the number of an item, or 'length'");
  return walked;
}

Result<FieldPath> FieldPath::Walk(const GameSchema& schema, std::string_view path) {
  const auto [name, steps] = SplitFieldPath(path);
  TACTUS_ASSIGN_OR_RETURN(const RecordType* record, schema.Find(name));
  return Walk(*record, path, steps);
}

Result<FieldPath> FieldPath::Walk(const RecordType& record, std::string_view path, std::string_view steps) {
  FieldPath field;
  field.path_ = path;
  field.record_ = &record;
  field.type_ = &record;
  if (record.is_buffer()) return field.Refuse("names a buffer, whose items are read as a whole record");
  for (size_t start = 0; !steps.empty() && start <= steps.size();) {
    const size_t end = std::min(steps.find('.', start), steps.size());
    TACTUS_RETURN_IF_ERROR(field.Enter(steps.substr(start, end - start)));
    start = end + 1;
  }
  while (field.kind_ == TypeKind::kOptional) TACTUS_RETURN_IF_ERROR(field.EnterItem(0));
  return field;
}

Status FieldPath::Enter(std::string_view step) {
  const bool is_field = kind_ == TypeKind::kOptional && type_->element->FindField(step) != nullptr;
  if ((kind_ == TypeKind::kOptional || kind_ == TypeKind::kList) && (step == "#" || step == "length") &&
      !is_field) {
    kind_ = TypeKind::kSigned;
    return {};
  }
  if (kind_ == TypeKind::kOptional) {
    TACTUS_RETURN_IF_ERROR(EnterItem(0));
    return Enter(step);
  }
  if (kind_ == TypeKind::kList) {
    uint32_t item = 0;
    const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), item);
    if (error == std::errc() && end == step.data() + step.size() && item < type_->size)
      return EnterItem(item);
    return Refuse(Concat("has a list of at most ", type_->size, " items, with no item ", Quote(step)));
  }
  if (kind_ == TypeKind::kVec2 || kind_ == TypeKind::kVec3) {
    const size_t axis = step.size() == 1 ? std::string_view("xyz").find(step) : std::string_view::npos;
    if (axis >= type_->lane_count) return Refuse(Concat("has a vector with no axis ", Quote(step)));
    kind_ = TypeKind::kFixed;
    lane_ += static_cast<uint32_t>(axis);
    return {};
  }
  if (const FieldInfo* field = kind_ == TypeKind::kRecord ? type_->FindField(step) : nullptr) {
    type_ = &field->type;
    kind_ = type_->kind;
    lane_ += field->first_lane;
    return {};
  }
  std::vector<std::string_view> names;
  names.reserve(type_->fields.size());
  for (const FieldInfo& field : type_->fields) names.emplace_back(field.name);
  return Refuse(Concat("has no field ", Quote(step), DidYouMean(step, names)));
}

Status FieldPath::EnterItem(uint32_t item) {
  if (depth_ == kMaxDepth) return Refuse(Concat("goes through over ", kMaxDepth, " lists and optionals"));
  containers_[depth_++] = {type_, lane_, item};
  type_ = type_->element.get();
  kind_ = type_->kind;
  lane_ += 1 + item * type_->lane_count;
  return {};
}

Status FieldPath::Refuse(std::string_view why) const {
  return InvalidArgument(Concat(Quote(path_), " ", why));
}

Result<uint32_t> FieldPath::Width() const {
  if (kind_ == TypeKind::kText || kind_ == TypeKind::kProtoId) return Refuse("is text, and not a number");
  return kind_ == TypeKind::kVec2 || kind_ == TypeKind::kVec3 ? type_->lane_count : 1u;
}

double FieldPath::unit() const {
  if (kind_ == TypeKind::kFixed || kind_ == TypeKind::kVec2 || kind_ == TypeKind::kVec3)
    return 1.0 / Fixed::kRawOne;
  if (kind_ == TypeKind::kAngle) return 360 / kTwoTo32;
  return kind_ == TypeKind::kTimeSpan ? 1.0 / TimeSpan::kUnitsPerSecond : 1;
}

Status FieldPath::CheckScalar() const {
  TACTUS_ASSIGN_OR_RETURN(const uint32_t width, Width());
  return width == 1 ? Status() : Refuse("is a vector: add its axis, such as '.x'");
}

Result<double> FieldPath::GetNumber(std::span<const Lane> lanes) const {
  TACTUS_RETURN_IF_ERROR(CheckScalar());
  const Lane lane = lanes[lane_];
  if (is_uint64()) return static_cast<double>(static_cast<uint64_t>(lane));
  // A division gives the nearest double, which a product with its rounded inverse may not.
  if (kind_ == TypeKind::kTimeSpan) return static_cast<double>(lane) / TimeSpan::kUnitsPerSecond;
  return static_cast<double>(lane) * unit();
}

Result<std::string> FieldPath::GetText(std::span<const Lane> lanes, const Content& content) const {
  const auto value = static_cast<uint64_t>(lanes[lane_]);
  if (kind_ == TypeKind::kText) return std::string(UnpackText(lanes.subspan(lane_, type_->lane_count)));
  if (kind_ == TypeKind::kProtoId) return std::string(content.IdOf(type_->name, value));
  if (kind_ != TypeKind::kEnum) return Refuse("is a number, and not text");
  return value < type_->enum_names.size() ? type_->enum_names[static_cast<size_t>(value)]
                                          : Concat(lanes[lane_]);
}

Result<Lane> FieldPath::ToLane(double number) const {
  if (!std::isfinite(number)) return Refuse("must be finite");
  if (kind_ == TypeKind::kBool) return number == 0 ? 0 : 1;
  if (kind_ == TypeKind::kAngle)
    return static_cast<uint32_t>(static_cast<int64_t>(std::round(std::fmod(number, 360) / unit())));
  const double raw = std::round(number / unit());
  if (unit() == 1 && raw != number) return Refuse("must be a whole number");
  if (is_uint64() && raw >= 0 && raw < 2 * kTwoTo63) return static_cast<Lane>(static_cast<uint64_t>(raw));
  if (!FitsLane(raw) || is_uint64()) return Refuse("is out of range");
  return static_cast<Lane>(raw);
}

Status FieldPath::SetNumber(double number, std::span<Lane> lanes) const {
  TACTUS_RETURN_IF_ERROR(CheckScalar());
  TACTUS_ASSIGN_OR_RETURN(const Lane lane, ToLane(number));
  const bool is_length = type_->element != nullptr;
  if (is_length && (lane < 0 || lane > type_->capacity()))
    return Refuse(Concat("must be from 0 to ", type_->capacity()));
  Reach(lanes);
  if (is_length) {
    const std::span<Lane> own = lanes.subspan(lane_, type_->lane_count);
    const auto length = static_cast<size_t>(lane);
    for (size_t item = type_->ItemCount(own); item < length; ++item) StartItem(*type_, own, item);
    std::ranges::fill(own.subspan(1 + length * type_->element->lane_count), 0);
  }
  lanes[lane_] = lane;
  return {};
}

Result<Lane> FieldPath::ParseLane(std::string_view text) const {
  if (kind_ == TypeKind::kFixed) return LaneOf(ParseFixed(text));
  if (kind_ == TypeKind::kAngle) return LaneOf(ParseAngle(text));
  if (kind_ == TypeKind::kTimeSpan) return LaneOf(ParseTimeSpan(text));
  if (!is_uint64()) return ParseInteger(text);
  TACTUS_ASSIGN_OR_RETURN(const uint64_t number, ParseUnsigned(text));
  return static_cast<Lane>(number);
}

Status FieldPath::SetText(std::string_view text, std::span<Lane> lanes, const Content& content) const {
  if (kind_ == TypeKind::kText) {
    if (text.size() > type_->size)
      return Refuse(Concat("can have at most ", type_->size, " bytes, not ", text.size()));
    Reach(lanes);
    PackText(text, lanes.subspan(lane_, type_->lane_count));
    return {};
  }
  Lane lane = 0;
  if (kind_ == TypeKind::kProtoId) {
    const Result<uint64_t> hash = content.Resolve(type_->name, text);
    if (!hash.ok()) return hash.status().Within(Quote(path_));
    lane = static_cast<Lane>(*hash);
  } else if (kind_ == TypeKind::kEnum) {
    const std::vector<std::string_view> names(type_->enum_names.begin(), type_->enum_names.end());
    lane = std::ranges::find(names, text) - names.begin();
    if (lane == std::ssize(names))
      return Refuse(Concat("has no value ", Quote(text), DidYouMean(text, names)));
  } else {
    TACTUS_RETURN_IF_ERROR(CheckScalar());
    if (kind_ == TypeKind::kBool || type_->element != nullptr) return Refuse("is a number, and not text");
    const Result<Lane> parsed = ParseLane(text);
    if (!parsed.ok()) return parsed.status().Within(Quote(path_));
    lane = *parsed;
  }
  Reach(lanes);
  lanes[lane_] = lane;
  return {};
}

void FieldPath::SetDefaults(std::span<Lane> lanes) const {
  Reach(lanes);
  std::ranges::copy(type_->defaults, lanes.subspan(lane_).begin());
}

void FieldPath::Reach(std::span<Lane> lanes) const {
  for (const auto& [type, lane, last] : std::span(containers_).first(depth_)) {
    const std::span<Lane> own = lanes.subspan(lane, type->lane_count);
    for (size_t item = type->ItemCount(own); item <= last; ++item) StartItem(*type, own, item);
    own[0] = std::max<Lane>(own[0], last + 1);
  }
}

}  // namespace tactus::capi
