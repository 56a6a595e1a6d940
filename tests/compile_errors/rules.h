#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace tactus {

// One compile-time rule. In `snippet`, «bad|good» marks the fault and what mends it.
struct Rule {
  std::string name;
  std::string snippet;
  // Part of the compiler's first error.
  std::string message;
};

inline void PrintTo(const Rule& rule, std::ostream* out) { *out << rule.snippet; }

std::vector<Rule> AllRules();

}  // namespace tactus
