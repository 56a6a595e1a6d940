// How a command describes itself. Parsing, checking and help all work from that description.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/cli/json.h"
#include "services/cli/output.h"
#include "sim/ecs/game.h"

namespace tactus::cli {

// A command's use of an Abseil flag, whose definition holds the type, the default and the help.
struct Option {
  // As users type it, with hyphens where the flag has underscores.
  std::string_view name;
  // Stands for the value in help. Empty for a boolean flag. "on|off" allows only those words.
  std::string_view value;
  bool required = false;
  // Replaces the help of a flag that means something else to each command.
  std::string_view help;
};

// Where a flag's value came from. A later one wins.
enum class Source : uint8_t { kDefault, kVariable, kFlag };
// By option, for those that are not at their default.
using Sources = std::map<std::string_view, Source>;

// What a running command is given, beside its flags.
struct Invocation {
  // As many as its `arguments` allow.
  std::vector<std::string> arguments;
  std::shared_ptr<const Game> game;
  // How the user can start this program again.
  std::string program;
  Output& out;
  Sources sources;
  // For the user, about variables that look misspelt.
  std::vector<std::string> warnings;

  Source SourceOf(std::string_view option) const;

  // Prints one or the other, as --json says. The text ends with its own line break.
  absl::Status Print(const Json& json, std::string_view text) const;
};

struct Subcommand {
  // One word, or a group and a word: "run", "world create".
  std::string_view name;
  // "NAME SCENE". Those in brackets can be left out, and a last one with "..." can be repeated.
  std::string_view arguments;
  // One line, with no full stop.
  std::string_view summary;
  std::vector<Option> options;
  absl::Status (*run)(const Invocation&) = nullptr;
  // Lines for the command's own help only.
  std::string_view details;
  int failure_exit_code = 1;

  // The first word of the name.
  std::string_view group() const { return name.substr(0, name.find(' ')); }
};

// The command's own options, then kDialOptions if it takes --server, and then those that every command has.
std::vector<Option> AllOptions(const Subcommand& command);

// Whether --json, which every command takes, was given.
bool WantsJson();

// A mistake in the command line. It is shown with a usage line, and exits with 2.
absl::Status UsageError(std::string_view message);
bool IsUsageError(const absl::Status& status);

// From a command that has printed what it found, or what went wrong. It exits with 1, and adds no message.
absl::Status AlreadyReported();
bool IsAlreadyReported(const absl::Status& status);

// `what` names the argument or flag in the usage error.
absl::Status CheckRange(std::string_view what, int64_t value, int64_t min, int64_t max = INT64_MAX);
absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, std::string_view text, int64_t min = 0);

}  // namespace tactus::cli
