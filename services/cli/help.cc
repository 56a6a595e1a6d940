#include "services/cli/help.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "services/cli/table.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kIndent = "  ";

std::string Words(std::string_view first, std::string_view second) {
  return absl::StrCat(first, first.empty() || second.empty() ? "" : " ", second);
}

std::string Spelling(const Option& option) { return Words(absl::StrCat("--", option.name), option.value); }

// The command with all that it cannot do without.
std::string Synopsis(const Subcommand& command) {
  std::string synopsis = Words(command.name, command.arguments);
  for (const Option& option : command.options) {
    if (option.required) absl::StrAppend(&synopsis, " ", Spelling(option));
  }
  return synopsis;
}

std::string UsageLine(std::span<const Subcommand> commands, const CommandLine& line) {
  if (line.command != nullptr) return absl::StrCat("Usage: tactus ", Synopsis(*line.command), " [FLAGS]\n");
  return absl::StrCat("Usage: tactus ",
                      Words(line.group, absl::StrJoin(WordsAfter(commands, line.group), "|")), " ...\n");
}

std::string Explain(const Option& option) {
  const absl::CommandLineFlag& flag = FlagOf(option);
  const std::string help = option.help.empty() ? flag.Help() : std::string(option.help);
  const bool shows_default = !option.required && !option.value.empty() && !flag.DefaultValue().empty();
  return shows_default ? absl::StrCat(help, " (default ", flag.DefaultValue(), ")") : help;
}

std::string CommandHelp(const Subcommand& command) {
  Table flags;
  for (const Option& option : AllOptions(command)) flags.AddRow({Spelling(option), Explain(option)});
  return absl::StrCat(command.summary, ".\n", command.details, "\nFlags:\n", flags.ToString(kIndent),
                      "\nEach flag is also a variable, as --json is TACTUS_JSON. The flag wins.\n");
}

std::string CommandList(std::span<const Subcommand> commands, std::string_view group) {
  Table table;
  for (const Subcommand& command : commands) {
    if (!group.empty() && command.group() != group) continue;
    table.AddRow({Synopsis(command), std::string(command.summary)});
  }
  return absl::StrCat(
      group.empty() ? "Tactus hosts deterministic game worlds.\n\n" : "", "Commands:\n",
      table.ToString(kIndent),
      "\nEvery command takes --json and --help, and those that call a server take --server HOST:PORT.\n",
      group.empty() ? "tactus --version prints the version.\n" : "");
}

}  // namespace

std::string Help(std::span<const Subcommand> commands, const CommandLine& line) {
  return absl::StrCat(
      UsageLine(commands, line), "\n",
      line.command != nullptr ? CommandHelp(*line.command) : CommandList(commands, line.group));
}

std::string Usage(std::span<const Subcommand> commands, const CommandLine& line) {
  const std::string_view topic = line.command != nullptr ? line.command->name : line.group;
  return absl::StrCat(UsageLine(commands, line), "For more, run: tactus ", Words(topic, "--help"), "\n");
}

}  // namespace tactus::cli
