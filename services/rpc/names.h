// Resource names, both ways.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "sim/ecs/schema/entity.h"

namespace tactus::rpc {

struct SaveName {
  std::string world;
  std::string save;
};

struct EntityName {
  std::string world;
  Entity entity;
};

// An id is 1 to 63 lower-case letters, digits and hyphens. `what` names it in the error.
absl::Status CheckId(std::string_view what, std::string_view id);

// Gives the world's id.
absl::StatusOr<std::string> ParseWorldName(std::string_view name);
absl::StatusOr<SaveName> ParseSaveName(std::string_view name);
absl::StatusOr<EntityName> ParseEntityName(std::string_view name);

std::string NameOfWorld(std::string_view world);
std::string NameOfSave(std::string_view world, std::string_view save);
std::string NameOfEntity(std::string_view world, Entity entity);

}  // namespace tactus::rpc
