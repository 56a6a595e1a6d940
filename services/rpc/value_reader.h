// From the API's values to the simulation's. The reader of scene files does the work, so both take the same
// forms. It checks shapes and names here, and the world checks ranges.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/rpc/value_writer.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/math/vector.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {

// Every error is kInvalidArgument, and starts with `what` or with the component's name.

absl::StatusOr<Fixed> ReadFixed(std::string_view what, double number);
absl::StatusOr<Vec3> ReadVector(std::string_view what, const v1::Vector& vector);
absl::StatusOr<Box> ReadBox(std::string_view what, const v1::Box& box);

absl::StatusOr<const RecordType*> ReadComponentType(const Content& content, std::string_view name);
absl::StatusOr<EntityProtoId> ReadPrototypeId(const Content& content, std::string_view id);
// Fields that are left out take their defaults.
absl::StatusOr<std::vector<Lane>> ReadRecord(std::string_view what, const Content& content,
                                             const RecordType& type, const google::protobuf::Struct& fields);
// In order of name.
absl::StatusOr<std::vector<Patch>> ReadPatches(const Content& content, const ComponentMap& components);

}  // namespace tactus::rpc
