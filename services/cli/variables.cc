#include "services/cli/variables.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kPrefix = "TACTUS_";

std::string Shouted(std::string_view option) {
  return absl::AsciiStrToUpper(absl::StrReplaceAll(option, {{"-", "_"}}));
}

bool HasVariable(const Subcommand& command, std::string_view name) {
  return std::ranges::any_of(AllOptions(command),
                             [&](const Option& option) { return Shouted(option.name) == name; });
}

}  // namespace

std::string VariableOf(std::string_view option) { return absl::StrCat(kPrefix, Shouted(option)); }

absl::Status BlameVariables(const absl::Status& error, const Sources& sources) {
  if (!IsUsageError(error)) return error;
  std::string message;
  for (std::string_view rest = error.message(); !rest.empty();) {
    const size_t length = rest.starts_with("--") ? rest.find_first_not_of("-abcdefghijklmnopqrstuvwxyz") : 1;
    const std::string_view word = rest.substr(0, length);
    const auto source = word.size() > 2 ? sources.find(word.substr(2)) : sources.end();
    const bool is_blamed = source != sources.end() && source->second == Source::kVariable;
    absl::StrAppend(&message, is_blamed ? VariableOf(word.substr(2)) : std::string(word));
    rest.remove_prefix(word.size());
  }
  return UsageError(message);
}

std::vector<std::string> MisspeltVariables(std::span<const Subcommand> commands, const Subcommand& command) {
  std::vector<std::string> own;
  for (const Option& option : AllOptions(command)) own.push_back(Shouted(option.name));
  std::vector<std::string> sentences;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view name = *entry;
    name = name.substr(0, name.find('='));
    if (!name.starts_with(kPrefix)) continue;
    name.remove_prefix(kPrefix.size());
    if (name == "TOKEN") continue;  // A secret, which has no flag.
    // Kubernetes adds these for each Service whose name starts with "tactus".
    if (name.find("PORT") != std::string_view::npos || name.ends_with("SERVICE_HOST")) continue;
    if (std::ranges::any_of(commands, [&](const Subcommand& any) { return HasVariable(any, name); }))
      continue;
    const std::string guess = DidYouMean(name, std::vector<std::string_view>(own.begin(), own.end()));
    if (!guess.empty()) sentences.push_back(absl::StrCat(kPrefix, name, " is ignored", guess));
  }
  return sentences;
}

}  // namespace tactus::cli
