// Every flag is also an environment variable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "services/cli/command.h"

namespace tactus::cli {

// "TACTUS_MAX_WORLDS" for "--max-worlds".
std::string VariableOf(std::string_view flag);

// Puts the variable's name in the place of each flag that came from one, if `error` is a usage error.
absl::Status NameVariables(const absl::Status& error, const Sources& sources);

// A sentence for each variable that is close to that of one of `own_flags`, unless some command reads it.
std::vector<std::string> MisspeltVariables(const Sources& own_flags,
                                           absl::FunctionRef<bool(const std::string& variable)> is_read);

}  // namespace tactus::cli
