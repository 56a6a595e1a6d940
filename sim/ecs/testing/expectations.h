// GoogleTest support for the ECS's types.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <string_view>

#include "sim/base/status.h"
#include "sim/ecs/schema/entity.h"
#include "sim/math/testing.h"

namespace tactus {

inline void PrintTo(Entity entity, std::ostream* out) { *out << "entity " << entity.id(); }

namespace test {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

inline ::testing::AssertionResult IsOk(const Status& status) {
  return ::testing::AssertionResult(status.ok()) << status.message();
}

// An error with this code, whose message holds `part`.
inline ::testing::AssertionResult IsError(const Status& status, ErrorCode code, std::string_view part) {
  const bool matches = status.code() == code && status.message().find(part) != std::string::npos;
  return ::testing::AssertionResult(matches)
         << "code " << static_cast<int>(status.code()) << ": " << status.message();
}

}  // namespace test
}  // namespace tactus
