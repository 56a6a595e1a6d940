#include "services/cli/flags.h"

#include <algorithm>
#include <type_traits>

#include "CLI/CLI.hpp"
#include "absl/flags/marshalling.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "services/cli/command.h"
#include "services/cli/variables.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

// CLI11 ignores a variable whose validator returns an error or throws ValidationError, but not this one.
void ThrowIfError(const absl::Status& status) {
  if (!status.ok()) throw CLI::ConversionError(std::string(status.message()));
}

void Refuse(const CLI::Option& option, std::string_view expected, std::string_view text) {
  ThrowIfError(UsageError(absl::StrCat(option.get_name(), " takes ", expected, ", not ", Quote(text))));
}

// Lets only what Abseil reads as a T through. CLI11 alone would read 010 as 8, 1,5 as 15, and 2 as true.
template <class T>
CLI::Option* Strict(CLI::Option* option, std::string_view expected) {
  return option->transform([option, expected](const std::string& text) {
    T value{};
    if (std::string unused; !absl::ParseFlag(text, &value, &unused)) Refuse(*option, expected, text);
    return absl::UnparseFlag(value);
  });
}

std::string FlagName(std::string_view spelling) {
  return std::string(spelling.substr(0, spelling.find(' ')));
}

// Gives the option its variable, and the name or the choices that `spelling` has for its value.
Flag Finish(CLI::Option& option, std::string_view spelling) {
  option.envname(VariableOf(option.get_name()));
  const std::string value(spelling.substr(spelling.find(' ') + 1));
  if (value != spelling) option.type_name(value);
  if (const std::vector<std::string> choices = absl::StrSplit(value, '|'); choices.size() > 1) {
    option.each([&option, choices](const std::string& text) {
      if (std::ranges::count(choices, text) == 0) Refuse(option, absl::StrJoin(choices, " or "), text);
    });
  }
  return Flag(option);
}

absl::StatusOr<std::vector<std::string>> ParseList(std::string_view /*flag*/, std::string_view text) {
  return std::vector<std::string>(absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty()));
}

}  // namespace

Flag Flag::Required() { return Flag(*option_.required()->default_str("")); }

Flag Flag::InRange(int64_t min, int64_t max) {
  return Flag(*option_.each([name = option_.get_name(), min, max](const std::string& text) {
    ThrowIfError(ParseWholeNumber(name, text, min, max).status());
  }));
}

Flag FlagSet::Add(std::string_view spelling, Target target, const std::string& help) {
  const auto add = [&]<class T>(T* variable) {
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return Add(spelling, variable, help, ParseList);
    } else if constexpr (std::is_same_v<T, bool>) {
      return Finish(*Strict<bool>(command_.add_flag(FlagName(spelling), *variable, help), "true or false"),
                    spelling);
    } else {
      CLI::Option* option = command_.add_option(FlagName(spelling), *variable, help)->capture_default_str();
      if constexpr (!std::is_same_v<T, std::string>)
        Strict<std::conditional_t<std::is_unsigned_v<T>, uint64_t, int64_t>>(option, "a whole number");
      return Finish(*option, spelling);
    }
  };
  return std::visit(add, target);
}

Flag FlagSet::AddReader(std::string_view spelling, const std::string& help,
                        const std::function<absl::Status(std::string_view, std::string_view)>& read) {
  const std::string name = FlagName(spelling);
  const auto set = [name, read](const std::string& text) { ThrowIfError(read(name, text)); };
  return Finish(*command_.add_option_function<std::string>(name, set, help), spelling);
}

}  // namespace tactus::cli
