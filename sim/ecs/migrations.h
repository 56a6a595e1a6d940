// How a game opens the worlds that its earlier versions saved. docs/saves.md is the guide.
//
//   game.SetName("duel", 2).MigrateTo(2)
//       .RenameRecord("Hp", "Health")
//       .DropField("Health", "armor");
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/migrating_entity.h"

namespace tactus {

// What changed between one version and the next. Instructions apply in the order given, so each uses the
// names that those before it left. One about something that a world lacks does nothing there.
//
// `record` names a component, buffer, singleton, input or prototype type, or a part at any depth.
class MigrationStep {
 public:
  struct Instruction {
    enum class Kind : uint8_t {
      kRenameRecord,
      kDropRecord,
      kRenameField,
      kDropField,
      kConvertField,
      kRenameValue
    };

    Kind kind;
    std::string record;
    std::string field;
    std::string value;
    std::string new_name;
  };
  struct Hook {
    std::string record;
    std::function<void(MigratingEntity&)> run;
  };

  MigrationStep& RenameRecord(std::string_view record, std::string_view new_name) {
    return Add(Instruction::Kind::kRenameRecord, record, "", "", new_name);
  }
  // From every entity and prototype. For a prototype type, it drops all its prototypes.
  MigrationStep& DropRecord(std::string_view record) {
    return Add(Instruction::Kind::kDropRecord, record, "", "", "");
  }
  MigrationStep& RenameField(std::string_view record, std::string_view field, std::string_view new_name) {
    return Add(Instruction::Kind::kRenameField, record, field, "", new_name);
  }
  // A field that now has the same name takes its default.
  MigrationStep& DropField(std::string_view record, std::string_view field) {
    return Add(Instruction::Kind::kDropField, record, field, "", "");
  }
  // Lets a field change its type. A world is refused if one of its values would not survive exactly.
  MigrationStep& ConvertField(std::string_view record, std::string_view field) {
    return Add(Instruction::Kind::kConvertField, record, field, "", "");
  }
  // Of an enum field. To drop a value, give it the name of the one that replaces it.
  MigrationStep& RenameValue(std::string_view record, std::string_view field, std::string_view value,
                             std::string_view new_name) {
    return Add(Instruction::Kind::kRenameValue, record, field, value, new_name);
  }

  // Calls `hook` for each entity, singleton and prototype that had `record`, after all instructions of all
  // steps. `record`, and what the hook reads with Old, have the names from before this step. It must be
  // deterministic, and safe to call from several threads.
  MigrationStep& ForEach(std::string_view record, std::function<void(MigratingEntity&)> hook);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<Hook>& hooks() const { return hooks_; }

 private:
  MigrationStep& Add(Instruction::Kind kind, std::string_view record, std::string_view field,
                     std::string_view value, std::string_view new_name);

  std::vector<Instruction> instructions_;
  std::vector<Hook> hooks_;
};

class Migrations : public GameExtension {
 public:
  // The step for worlds that a version below this one saved. Steps apply in order of version.
  MigrationStep& To(uint32_t version) { return steps_[version]; }

  const std::map<uint32_t, MigrationStep>& steps() const { return steps_; }

  Status Finish(const Game& game) override;

 private:
  std::map<uint32_t, MigrationStep> steps_;
};

}  // namespace tactus
