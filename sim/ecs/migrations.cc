#include "sim/ecs/migrations.h"

#include <utility>

#include "sim/base/text.h"

namespace tactus {

MigrationStep& MigrationStep::ForEach(std::string_view record, std::function<void(MigratingEntity&)> hook) {
  TACTUS_CHECK(hook != nullptr, "a migration's hook cannot be null");
  hooks_.push_back({std::string(record), std::move(hook)});
  return *this;
}

MigrationStep& MigrationStep::Add(Instruction::Kind kind, std::string_view record, std::string_view field,
                                  std::string_view value, std::string_view new_name) {
  instructions_.push_back(
      {kind, std::string(record), std::string(field), std::string(value), std::string(new_name)});
  return *this;
}

Status Migrations::Finish(const Game& game) {
  // Such a step would apply again to the worlds that this very build saves.
  if (steps_.empty() || steps_.rbegin()->first <= game.version()) return {};
  return InvalidArgument(Concat("there is a migration to version ", steps_.rbegin()->first,
                                ", but the game is of version ", game.version(), ": raise it with SetName"));
}

}  // namespace tactus
