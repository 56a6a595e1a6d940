// From lanes to the API's values. api/tactus/v1/resources.proto gives the form of each type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {

// A double holds every whole number below this exactly.
inline constexpr int64_t kExactDoubleLimit = int64_t{1} << 53;

// A lane as the number that the API gives for it. Empty for other kinds, and if only text can hold it.
inline std::optional<double> ExactNumber(TypeKind kind, Lane lane) {
  if (lane <= -kExactDoubleLimit || lane >= kExactDoubleLimit) return std::nullopt;
  if (kind == TypeKind::kFixed) return Fixed::FromRaw(lane).ToDouble();
  if (kind == TypeKind::kAngle) return static_cast<double>(lane) * 360 / Angle::kUnitsPerTurn;
  const bool is_unsigned = kind == TypeKind::kUnsigned || kind == TypeKind::kEntity;
  if (kind == TypeKind::kSigned || (is_unsigned && lane >= 0)) return static_cast<double>(lane);
  return std::nullopt;
}

using ComponentMap = google::protobuf::Map<std::string, v1::Component>;

class ValueWriter {
 public:
  // The content gives prototypes their names.
  explicit ValueWriter(const Content& content) : content_(content) {}

  void Write(const TypeInfo& type, std::span<const Lane> lanes, google::protobuf::Value& out) const;
  void WriteFields(const TypeInfo& record, std::span<const Lane> lanes, google::protobuf::Struct& out) const;
  // Appends all the items that `lanes` holds.
  void WriteItems(const TypeInfo& item, std::span<const Lane> lanes, google::protobuf::ListValue& out) const;
  void WriteComponents(std::span<const RecordValue> values, ComponentMap& out) const;

 private:
  void WriteContainer(const TypeInfo& type, std::span<const Lane> lanes, google::protobuf::Value& out) const;

  const Content& content_;
};

}  // namespace tactus::rpc
