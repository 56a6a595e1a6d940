// What `bots` prints.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "services/cli/bot_crowd.h"
#include "services/cli/json_line.h"

namespace tactus::cli {

Json ReportJson(const CrowdRecord& crowd);
std::string ReportText(const CrowdRecord& crowd);

// An error if a bot was lost or had a desync.
absl::Status Verdict(const CrowdRecord& crowd);

}  // namespace tactus::cli
