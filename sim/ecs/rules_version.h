// Versions of the built-in rules. docs/compatibility.md says how a change to a result gets one.
#pragma once

#include <cstdint>

namespace tactus {

inline constexpr uint32_t kFirstRulesVersion = 1;
// The newest version. Every world runs under it, except while a stored journal or replay is played.
inline constexpr uint32_t kRulesVersion = 2;

// Which version a stored world runs under once it has been read.
enum class RulesChoice : uint8_t {
  kNewest,    // To go on with the world.
  kRecorded,  // To replay the frames that were stored after it.
};

}  // namespace tactus
