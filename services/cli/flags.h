// How a command declares its flags to CLI11. The library is slow to compile, so only one unit includes it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "services/base/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace tactus::cli {

// A flag that has just been declared, to which conditions can be added.
class Flag {
 public:
  explicit Flag(CLI::Option& option) : option_(option) {}

  Flag Required();
  // For a whole number. Both ends are allowed.
  Flag InRange(int64_t min, int64_t max = INT64_MAX);

 private:
  CLI::Option& option_;
};

// The flags of one command. Each sets a C++ variable, from the command line or else from the environment.
class FlagSet {
 public:
  // A list is typed as one word, with commas between its items.
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, int32_t*, int64_t*, uint64_t*,
                              std::optional<int64_t>*>;

  explicit FlagSet(CLI::App& command) : command_(command) {}

  // `spelling` is as the help shows it: "--paused", "--ticks N", or "--simd on|off", which allows only those
  // words. What `target` holds now is the default.
  Flag Add(std::string_view spelling, Target target, const std::string& help);

  // For a value that `parse` reads from the flag's name and text. Its error must be a usage error.
  template <class T, class Parsed>
  Flag Add(std::string_view spelling, T* target, const std::string& help,
           absl::StatusOr<Parsed> (*parse)(std::string_view, std::string_view)) {
    return AddReader(spelling, help, [target, parse](std::string_view flag, std::string_view text) {
      ASSIGN_OR_RETURN(*target, parse(flag, text));
      return absl::OkStatus();
    });
  }

 private:
  Flag AddReader(std::string_view spelling, const std::string& help,
                 const std::function<absl::Status(std::string_view flag, std::string_view text)>& read);

  CLI::App& command_;
};

}  // namespace tactus::cli
