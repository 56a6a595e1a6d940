// How a command describes itself, and what it is given when it runs.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/cli/connection_flags.h"
#include "services/cli/escape.h"
#include "services/cli/flags.h"
#include "services/cli/output.h"
#include "sim/ecs/game.h"

namespace tactus::cli {

// For the commands that step worlds.
inline constexpr int64_t kMaxThreads = 256;
inline constexpr char kSimdHelp[] = "Whether to use vector instructions; results are the same";

// Where a flag's value came from. A later one wins.
enum class Source : uint8_t { kDefault, kVariable, kFlag };
// For each flag of a command, by its name with the dashes.
using Sources = std::map<std::string, Source>;

// What a running command is given, beside its own flags.
struct Invocation {
  Output& out;
  // How the user can start this program again.
  std::string program;
  std::shared_ptr<const Game> game;
  // As many as the command's `arguments` allow. None is empty.
  std::vector<std::string> arguments;
  // From --json, which every command takes.
  bool json = false;
  // Only for a command that calls a server.
  ConnectionFlags connection;
  Sources sources;
  // For the user, about variables that look misspelt.
  std::vector<std::string> warnings;

  // Prints one or the other, as --json says. The text ends with its own line break.
  absl::Status Print(Json value, std::string_view text) const;
};

// A command that is ready to run, with the values of its own flags.
using Action = std::function<absl::Status(const Invocation&)>;

// The function that does a command's work. If the command has flags of its own, the second parameter is a
// struct that holds them, with a method `void Declare(FlagSet&)`.
struct Handler {
  Handler(absl::Status (*run)(const Invocation&)) : declare([run](FlagSet&) { return run; }) {}

  template <class Flags>
  Handler(absl::Status (*run)(const Invocation&, const Flags&))
      : declare([run](FlagSet& set) {
          const auto flags = std::make_shared<Flags>();
          flags->Declare(set);
          return [run, flags](const Invocation& call) { return run(call, *flags); };
        }) {}

  // Adds the command's own flags to the set. The action owns what they set.
  std::function<Action(FlagSet&)> declare;
};

// One command of the program, as its help describes it.
struct Subcommand {
  // One word, or a group and a word: "run", "world create".
  std::string_view name;
  // "NAME SCENE". A last one that ends in "..." can be repeated, and can be left out if it is in brackets.
  std::string_view arguments;
  // One line, with no full stop.
  std::string_view summary;
  Handler handler;
  // Lines for the command's own help only.
  std::string_view details;
  int failure_exit_code = 1;
  // Whether it takes the ConnectionFlags.
  bool calls_server = false;
};

// Returns the same commands, each with `calls_server` set.
std::vector<Subcommand> CallingServer(std::vector<Subcommand> commands);

// A mistake in the command line. It is shown with a usage line, and exits with 2.
absl::Status UsageError(std::string_view message);
bool IsUsageError(const absl::Status& status);

// From a command that has printed what it found, or what went wrong. It exits with 1, and adds no message.
absl::Status AlreadyReported();
bool IsAlreadyReported(const absl::Status& status);

// In these, `what` names the argument or flag in the usage error.
absl::Status CheckRange(std::string_view what, int64_t value, int64_t min, int64_t max = INT64_MAX);
absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, std::string_view text, int64_t min = 0,
                                         int64_t max = INT64_MAX);
// Returns the HOST of HOST:PORT.
absl::StatusOr<std::string_view> HostOf(std::string_view what, std::string_view address);

}  // namespace tactus::cli
