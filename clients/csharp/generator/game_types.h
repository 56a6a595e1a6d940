// Finds the C# types that one game needs, and names them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/csharp/generator/names.h"
#include "sim/ecs/game.h"

namespace tactus::csharp {

// A struct or an enum to generate.
struct Declaration {
  std::string name;
  const TypeInfo* type = nullptr;
  // Null for what is only ever a field.
  const RecordType* record = nullptr;
};

// An optional is a Nullable, unless it holds another optional, which C# forbids. It is then a list of one.
bool IsNullable(const TypeInfo& type);

class GameTypes {
 public:
  // The game must outlive this.
  explicit GameTypes(const Game& game);

  // The records, and then the types of their fields. Fields of one shape share a type.
  const std::vector<Declaration>& declarations() const { return declarations_; }
  // How generated code spells the type of a field of one of the game's records.
  std::string Spell(const TypeInfo& type) const;

 private:
  void DeclareRecords(std::vector<const RecordType*> records);
  void ProposeEnumNames(const TypeInfo& type, const std::string& place);
  void DeclareFieldTypes(const TypeInfo& type);
  std::string ChooseName(const TypeInfo& type);
  void Declare(Declaration declaration);

  Scope scope_ = Scope::ForTypes();
  std::vector<Declaration> declarations_;
  // Both are by shape.
  std::map<std::string, std::string> names_;
  std::map<std::string, std::string> proposed_;
};

}  // namespace tactus::csharp
