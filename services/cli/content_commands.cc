#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/content/inspect.h"

namespace tactus::cli {
namespace {

std::string Counted(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

absl::Status Check(const Invocation& call) {
  ASSIGN_OR_RETURN(const CheckSummary checked, CheckPaths(call.game, call.arguments));
  return call.Print(
      {{"files", checked.files}, {"scenes", checked.scenes}, {"prototypes", checked.prototypes}},
      absl::StrCat("No faults in ", Counted(checked.files, "file"), ": ", Counted(checked.scenes, "scene"),
                   ", ", Counted(checked.prototypes, "prototype"), ".\n"));
}

struct PrototypesFlags {
  bool no_check = false;

  void Declare(FlagSet& flags) {
    flags.Add("--no-check", &no_check,
              "Accept unknown components, keep values as written, and skip other kinds");
  }
};

absl::Status PrintPrototypes(const Invocation& call, const PrototypesFlags& flags) {
  ASSIGN_OR_RETURN(const PrototypeListing listing,
                   PrototypesAsJson(call.game, call.arguments[0], !flags.no_check));
  for (const std::string& warning : listing.warnings) PrintToStandardError(Printable(warning) + "\n");
  return call.out.Write(listing.json);
}

}  // namespace

std::vector<Subcommand> ContentCommands() {
  return {
      {"check", "PATH...", "Validate scenes and prototypes", Check,
       "Each PATH is a scene, a prototype file, or a folder of .yml, .yaml and .json files.\n"},
      {"prototypes", "PATH", "Print entity prototypes after inheritance", PrintPrototypes,
       "PATH is a scene, a prototype file or a folder. The output is always JSON:\n"
       "{id: {component: {field: value}}}.\n"},
  };
}

}  // namespace tactus::cli
