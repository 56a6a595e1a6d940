// The log of `tactus serve`, on standard error: one line for each entry, the libraries' entries too.
#pragma once

#include <vector>

#include "services/cli/command.h"

namespace tactus::cli {

std::vector<Option> LogFlags();
bool WantsJsonLog();

// Follows the flags from now to the end of the process.
void StartServerLog();

}  // namespace tactus::cli
