#include "services/cli/variables.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kPrefix = "TACTUS_";

}  // namespace

std::string VariableOf(std::string_view flag) {
  return absl::AsciiStrToUpper(absl::StrReplaceAll(flag, {{"--", kPrefix}, {"-", "_"}}));
}

absl::Status NameVariables(const absl::Status& error, const Sources& sources) {
  if (!IsUsageError(error)) return error;
  // The longest match wins, so listing every flag keeps --tls from matching the start of --tls-ca.
  std::vector<std::pair<std::string, std::string>> names;
  for (const auto& [flag, source] : sources)
    names.emplace_back(flag, source == Source::kVariable ? VariableOf(flag) : flag);
  return UsageError(absl::StrReplaceAll(error.message(), names));
}

std::vector<std::string> MisspeltVariables(const Sources& own_flags,
                                           absl::FunctionRef<bool(const std::string&)> is_read) {
  std::vector<std::string> own;
  for (const auto& [flag, source] : own_flags) own.push_back(VariableOf(flag).substr(kPrefix.size()));
  std::vector<std::string> sentences;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view name = *entry;
    name = name.substr(0, name.find('='));
    if (!absl::ConsumePrefix(&name, kPrefix) || std::ranges::count(own, name) > 0) continue;
    if (name == "TOKEN") continue;  // A secret, which has no flag.
    // Kubernetes adds these for each Service whose name starts with "tactus".
    if (absl::StrContains(name, "PORT") || name.ends_with("SERVICE_HOST")) continue;
    const std::string guess = DidYouMean(name, std::vector<std::string_view>(own.begin(), own.end()));
    if (!guess.empty() && !is_read(absl::StrCat(kPrefix, name)))
      sentences.push_back(absl::StrCat(kPrefix, name, " is ignored", guess));
  }
  return sentences;
}

}  // namespace tactus::cli
