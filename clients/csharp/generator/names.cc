#include "clients/csharp/generator/names.h"

#include "sim/base/text.h"

namespace tactus::csharp {

std::string PascalCase(std::string_view text) {
  std::string name;
  bool starts_word = true;
  for (const char c : text) {
    const bool is_lower = c >= 'a' && c <= 'z';
    const bool is_kept = is_lower || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (is_kept) name += starts_word && is_lower ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = !is_kept;
  }
  return name.empty() || name[0] <= '9' ? "Value" + name : name;
}

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c >= ' ' && c <= '~' ? c : '?';
  }
  return literal + '"';
}

Scope Scope::ForTypes() {
  Scope scope;
  // The public types of the namespace Tactus. A test of tests/csharp compares the two.
  scope.taken_ = {
      "Angle",         "Appearance",    "AppearanceReason", "Client",
      "ClientMode",    "ClientOptions", "ClientState",      "ClientStatus",
      "Code",          "Domain",        "DrawnMarker",      "Duration",
      "Entity",        "EntityInfo",    "EventStatus",      "FieldKind",
      "FieldType",     "Fixed",         "GameEvent",        "Group",
      "HostedSocket",  "IBufferItem",   "ICommand",         "IComponent",
      "IEntityRecord", "IEvent",        "IInput",           "IPrototype",
      "ISingleton",    "MarkerKind",    "MarkerPhase",      "Outcome",
      "ProtoId",       "PrototypeInfo", "RecordField",      "RecordInfo",
      "RecordRole",    "Relay",         "RelayDesync",      "RelayInput",
      "RelayTick",     "Schema",        "SocketAction",     "SocketActionKind",
      "Stats",         "Table",         "TactusException",  "Vec2",
      "Vec3",          "World",
  };
  // A struct cannot have a member of its own name.
  scope.taken_.insert({"Equals", "GetHashCode", "ToString"});
  return scope;
}

Scope Scope::ForMembers(std::string_view type) {
  Scope scope;
  scope.taken_ = {std::string(type), "Equals",          "Finalize",        "GetHashCode",
                  "GetType",         "MemberwiseClone", "ReferenceEquals", "ToString"};
  return scope;
}

std::string Scope::Claim(const std::string& name, std::string_view suffix) {
  std::string chosen = IsFree(name) ? name : Concat(name, suffix);
  for (int number = 2; !IsFree(chosen); ++number) chosen = Concat(name, suffix, number);
  taken_.insert(chosen);
  return chosen;
}

}  // namespace tactus::csharp
