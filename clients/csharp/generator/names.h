// Turns a game's names into C#'s.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace tactus::csharp {

// "next_update" gives "NextUpdate". Any text gives an identifier, and none gives a keyword, since those have
// no capitals.
std::string PascalCase(std::string_view text);

// A C# string literal in ASCII. Other bytes become question marks.
std::string Literal(std::string_view text);

// The names that one namespace, struct or enum has given out.
class Scope {
 public:
  // For a game's types. Programs also import the binding's, so those names are taken from the start.
  static Scope ForTypes();
  // For the properties of a struct, which cannot have its name or that of a member of System.Object.
  static Scope ForMembers(std::string_view type);

  // Takes `name` if it is free, or else `name` + `suffix`, or else that with the first number that is free.
  std::string Claim(const std::string& name, std::string_view suffix = "");
  bool IsFree(std::string_view name) const { return !taken_.contains(name); }

 private:
  std::set<std::string, std::less<>> taken_;
};

}  // namespace tactus::csharp
