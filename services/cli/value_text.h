// The values of the API as people read and type them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::cli {

using Components = google::protobuf::Map<std::string, v1::Component>;

// As in a scene file: 0.4, [1, 2, 0], {range: 4}.
std::string ToText(const google::protobuf::Value& value);
std::string ToText(const v1::Vector& vector);
std::string ToText(const v1::Component& component);
// In UTC, to the second.
std::string ToText(const google::protobuf::Timestamp& time);
// In order, with commas between them.
std::string ComponentNames(const Components& components);

// The parsers' errors are usage errors that name `flag`.

// Rounded as a scene file's numbers are.
absl::StatusOr<double> ParseNumber(std::string_view flag, std::string_view text);
// X,Y or X,Y,Z.
absl::StatusOr<v1::Vector> ParseVector(std::string_view flag, std::string_view text);
// Two vectors with a colon between them: the lowest corner and the highest.
absl::StatusOr<v1::Box> ParseBox(std::string_view flag, std::string_view text);

// For the help of commands that take changes.
inline constexpr std::string_view kChangesHelp =
    "A CHANGE adds a component if it is missing, and is one of:\n"
    "  MaxSpeed.value=4         set a field; a list, an object or null is JSON: 'Seek.target=[20,10]'\n"
    "  Cohesion                 only add the component\n"
    "  Shield=on, Shield=off    switch it\n"
    "  'Path=[{\"to\":[1,2]}]'    replace a buffer's items\n";

absl::StatusOr<Components> ParseChanges(std::span<const std::string> changes);

}  // namespace tactus::cli
