#include "services/cli/command.h"

#include <optional>
#include <utility>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/address.h"
#include "services/base/status.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kUsagePayload = "tactus.cli/usage";
constexpr std::string_view kReportedPayload = "tactus.cli/reported";

}  // namespace

absl::Status Invocation::Print(Json value, std::string_view text) const {
  return json ? out.WriteLine(JsonLine(std::move(value))) : out.Write(text);
}

std::vector<Subcommand> CallingServer(std::vector<Subcommand> commands) {
  for (Subcommand& command : commands) command.calls_server = true;
  return commands;
}

absl::Status UsageError(std::string_view message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kUsagePayload, absl::Cord());
  return status;
}

bool IsUsageError(const absl::Status& status) { return status.GetPayload(kUsagePayload).has_value(); }

absl::Status AlreadyReported() {
  absl::Status status = absl::FailedPreconditionError("the command has said why");
  status.SetPayload(kReportedPayload, absl::Cord());
  return status;
}

bool IsAlreadyReported(const absl::Status& status) { return status.GetPayload(kReportedPayload).has_value(); }

absl::Status CheckRange(std::string_view what, int64_t value, int64_t min, int64_t max) {
  if (value >= min && value <= max) return absl::OkStatus();
  const std::string range =
      max == INT64_MAX ? absl::StrCat("at least ", min) : absl::StrCat("from ", min, " to ", max);
  return UsageError(absl::StrCat(what, " must be ", range, ", not ", value));
}

absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, std::string_view text, int64_t min,
                                         int64_t max) {
  int64_t value = 0;
  if (!absl::SimpleAtoi(text, &value)) {
    return UsageError(absl::StrCat(what, " must be a whole number, not ", Quote(text)));
  }
  RETURN_IF_ERROR(CheckRange(what, value, min, max));
  return value;
}

absl::StatusOr<std::string_view> HostOf(std::string_view what, std::string_view address) {
  if (const std::optional<std::string_view> host = HostOfAddress(address)) return *host;
  return UsageError(absl::StrCat(what, " takes HOST:PORT, not ", Quote(address)));
}

}  // namespace tactus::cli
