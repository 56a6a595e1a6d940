#include "services/cli/command.h"

#include <algorithm>

#include "absl/flags/flag.h"
#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/shared_flags.h"
#include "sim/base/text.h"

ABSL_FLAG(bool, json, false, "Print JSON");

namespace tactus::cli {
namespace {

constexpr std::string_view kUsagePayload = "tactus.cli/usage";
constexpr std::string_view kReportedPayload = "tactus.cli/reported";

}  // namespace

absl::Status Invocation::Print(const Json& json, std::string_view text) const {
  return WantsJson() ? out.WriteLine(json.text()) : out.Write(text);
}

Source Invocation::SourceOf(std::string_view option) const {
  const auto found = sources.find(option);
  return found == sources.end() ? Source::kDefault : found->second;
}

std::vector<Option> AllOptions(const Subcommand& command) {
  std::vector<Option> options = command.options;
  if (std::ranges::count(options, kServerOption.name, &Option::name) > 0)
    options.insert(options.end(), kDialOptions.begin(), kDialOptions.end());
  options.push_back({"json"});
  return options;
}

bool WantsJson() { return absl::GetFlag(FLAGS_json); }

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

absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, std::string_view text, int64_t min) {
  int64_t value = 0;
  if (!absl::SimpleAtoi(text, &value)) {
    return UsageError(absl::StrCat(what, " must be a whole number, not ", Quote(text)));
  }
  RETURN_IF_ERROR(CheckRange(what, value, min));
  return value;
}

}  // namespace tactus::cli
