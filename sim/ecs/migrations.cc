#include "sim/ecs/migrations.h"

#include <utility>

#include "sim/base/text.h"

namespace tactus {

using Kind = MigrationStep::Instruction::Kind;

MigrationStep& MigrationStep::RenameRecord(std::string_view record, std::string_view new_name) {
  return Add(Kind::kRenameRecord, record, "", "", new_name);
}

MigrationStep& MigrationStep::DropRecord(std::string_view record) {
  return Add(Kind::kDropRecord, record, "", "", "");
}

MigrationStep& MigrationStep::RenameField(std::string_view record, std::string_view field,
                                          std::string_view new_name) {
  return Add(Kind::kRenameField, record, field, "", new_name);
}

MigrationStep& MigrationStep::DropField(std::string_view record, std::string_view field) {
  return Add(Kind::kDropField, record, field, "", "");
}

MigrationStep& MigrationStep::ConvertField(std::string_view record, std::string_view field) {
  return Add(Kind::kConvertField, record, field, "", "");
}

MigrationStep& MigrationStep::RenameValue(std::string_view record, std::string_view field,
                                          std::string_view value, std::string_view new_name) {
  return Add(Kind::kRenameValue, record, field, value, new_name);
}

MigrationStep& MigrationStep::ForEach(std::string_view record, std::function<void(MigratingEntity&)> hook) {
  TACTUS_CHECK(hook != nullptr, "a migration's hook cannot be null");
  hooks_.push_back({std::string(record), std::move(hook)});
  return *this;
}

MigrationStep& MigrationStep::Add(Kind kind, std::string_view record, std::string_view field,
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
