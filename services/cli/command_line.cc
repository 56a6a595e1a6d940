#include "services/cli/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "absl/flags/reflection.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "services/cli/variables.h"
#include "sim/base/check.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

struct TypedFlag {
  // With its dashes.
  std::string name;
  std::optional<std::string> value;
};

struct Tokens {
  std::vector<std::string> words;
  std::vector<TypedFlag> flags;
  bool help = false;
  bool version = false;
};

std::string Dashed(const Option& option) { return absl::StrCat("--", option.name); }

std::optional<Option> FindOption(std::span<const Subcommand> commands, std::string_view typed) {
  for (const Subcommand& command : commands) {
    for (const Option& option : AllOptions(command)) {
      if (Dashed(option) == typed) return option;
    }
  }
  return std::nullopt;
}

// "-" and negative numbers are arguments.
bool IsFlag(std::string_view text) {
  return text.size() > 1 && text[0] == '-' && !absl::ascii_isdigit(text[1]);
}

// A flag has one definition, so whether it takes a value is known before the command is.
Tokens Tokenize(std::span<const Subcommand> commands, std::span<const std::string> typed) {
  Tokens tokens;
  bool flags_ended = false;
  for (size_t i = 0; i < typed.size(); ++i) {
    const std::string& text = typed[i];
    if (flags_ended || !IsFlag(text)) {
      const bool asks_for_help = !flags_ended && tokens.words.empty() && text == "help";
      tokens.help |= asks_for_help;
      if (!asks_for_help) tokens.words.push_back(text);
    } else if (text == "--") {
      flags_ended = true;
    } else if (text == "--help" || text == "-h") {
      tokens.help = true;
    } else if (text == "--version") {
      tokens.version = true;
    } else if (const size_t equals = text.find('='); equals != std::string::npos) {
      tokens.flags.push_back({text.substr(0, equals), text.substr(equals + 1)});
    } else {
      const std::optional<Option> option = FindOption(commands, text);
      const bool has_value =
          option && !option->value.empty() && i + 1 < typed.size() && !typed[i + 1].starts_with("--");
      tokens.flags.push_back({text, has_value ? std::optional(typed[++i]) : std::nullopt});
    }
  }
  return tokens;
}

absl::Status UnknownCommand(std::span<const Subcommand> commands, std::string_view group,
                            std::string_view word) {
  return UsageError(absl::StrCat("unknown ", group, group.empty() ? "" : " ", "command ", Quote(word),
                                 DidYouMean(word, WordsAfter(commands, group))));
}

absl::Status CheckArguments(const Subcommand& command, std::span<const std::string> given) {
  const std::vector<std::string_view> wanted = absl::StrSplit(command.arguments, ' ', absl::SkipEmpty());
  if (given.size() < wanted.size() && !wanted[given.size()].starts_with('[')) {
    return UsageError(absl::StrCat("missing ", absl::StrReplaceAll(wanted[given.size()], {{"...", ""}})));
  }
  if (given.size() > wanted.size() && command.arguments.find("...") == std::string_view::npos) {
    return UsageError(absl::StrCat("unexpected argument ", Quote(given[wanted.size()])));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].empty())
      return UsageError(absl::StrCat(wanted[std::min(i, wanted.size() - 1)], " is empty"));
  }
  return absl::OkStatus();
}

// Takes the command's name from the front of `tokens.words`, and leaves the rest as arguments.
absl::Status FindCommand(std::span<const Subcommand> commands, Tokens& tokens, CommandLine& line) {
  const std::vector<std::string>& words = tokens.words;
  if (words.empty()) return absl::OkStatus();
  auto found = std::ranges::find(commands, words[0], &Subcommand::group);
  if (found == commands.end()) return UnknownCommand(commands, "", words[0]);
  line.group = found->group();
  const bool is_grouped = found->name != line.group;
  if (is_grouped) {
    if (words.size() == 1) return absl::OkStatus();
    const bool asks_for_help = words[1] == "help";
    tokens.help |= asks_for_help;
    const std::string& word = asks_for_help ? words.back() : words[1];
    if (word == "help") return absl::OkStatus();
    found = std::ranges::find(commands, absl::StrCat(line.group, " ", word), &Subcommand::name);
    if (found == commands.end()) return UnknownCommand(commands, line.group, word);
  }
  line.command = &*found;
  line.arguments.assign(words.begin() + (is_grouped ? 2 : 1), words.end());
  // A world may be named "help", so the word asks for help only where it cannot be a whole command.
  tokens.help |=
      line.arguments == std::vector<std::string>{"help"} && !CheckArguments(*found, line.arguments).ok();
  return absl::OkStatus();
}

absl::Status UnknownFlag(const Subcommand& command, std::string_view typed) {
  std::vector<std::string> known;
  for (const Option& option : AllOptions(command)) known.push_back(Dashed(option));
  return UsageError(
      absl::StrCat(command.name, " has no flag ", Quote(typed),
                   DidYouMean(typed, std::vector<std::string_view>(known.begin(), known.end()))));
}

absl::Status SetFlag(const Subcommand& command, const TypedFlag& typed) {
  const std::optional<Option> option = FindOption({&command, 1}, typed.name);
  if (!option) return UnknownFlag(command, typed.name);
  if (!option->value.empty() && typed.value.value_or("").empty()) {
    return UsageError(absl::StrCat(typed.name, " needs a value: ", typed.name, " ", option->value));
  }
  const std::string value = typed.value.value_or("true");
  const auto malformed = [&](std::string_view expected) {
    return UsageError(absl::StrCat(typed.name, " takes ", expected, ", not ", Quote(value)));
  };
  const std::vector<std::string_view> choices = absl::StrSplit(option->value, '|');
  if (choices.size() > 1 && std::ranges::count(choices, value) == 0)
    return malformed(absl::StrJoin(choices, " or "));
  if (std::string unused; FlagOf(*option).ParseFrom(value, &unused)) return absl::OkStatus();
  return malformed(option->value.empty() ? "true or false" : "a whole number");
}

absl::Status SetFlags(const Subcommand& command, std::span<const TypedFlag> flags, Sources& sources) {
  const auto times_given = [&](std::string_view name) {
    return std::ranges::count(flags, name, &TypedFlag::name);
  };
  for (const TypedFlag& flag : flags) {
    RETURN_IF_ERROR(SetFlag(command, flag));
    if (times_given(flag.name) > 1) return UsageError(absl::StrCat(flag.name, " is given more than once"));
  }
  for (const Option& option : AllOptions(command)) {
    const char* const variable = std::getenv(VariableOf(option.name).c_str());
    if (times_given(Dashed(option)) > 0) {
      sources[option.name] = Source::kFlag;
    } else if (variable != nullptr && *variable != '\0') {
      sources[option.name] = Source::kVariable;
      RETURN_IF_ERROR(SetFlag(command, {Dashed(option), variable}));
    } else if (option.required) {
      return UsageError(absl::StrCat("missing ", Dashed(option), " ", option.value));
    }
  }
  return absl::OkStatus();
}

absl::Status Parse(std::span<const Subcommand> commands, Tokens tokens, CommandLine& line) {
  absl::Status found = FindCommand(commands, tokens, line);
  if (found.ok() && (tokens.help || tokens.version)) {
    line.action = tokens.help ? CommandLine::Action::kShowHelp : CommandLine::Action::kShowVersion;
    const auto json = std::ranges::find(tokens.flags, "--json", &TypedFlag::name);
    return json == tokens.flags.end() ? absl::OkStatus() : SetFlag(commands.front(), *json);
  }
  if (line.command != nullptr) {
    RETURN_IF_ERROR(SetFlags(*line.command, tokens.flags, line.sources));
    return CheckArguments(*line.command, line.arguments);
  }
  // The value of an unknown flag passes for a word, so the flag is the likelier mistake.
  for (const TypedFlag& flag : tokens.flags) {
    if (!FindOption(commands, flag.name)) return UsageError(absl::StrCat("unknown flag ", Quote(flag.name)));
  }
  return found.ok() ? UsageError("missing command") : found;
}

}  // namespace

CommandLine ParseCommandLine(std::span<const Subcommand> commands, std::span<const std::string> typed) {
  CommandLine line;
  line.status = Parse(commands, Tokenize(commands, typed), line);
  return line;
}

std::vector<std::string_view> WordsAfter(std::span<const Subcommand> commands, std::string_view group) {
  std::vector<std::string_view> words;
  for (const Subcommand& command : commands) {
    if (command.group() == group) words.push_back(command.name.substr(group.size() + 1));
    if (group.empty() && std::ranges::count(words, command.group()) == 0) words.push_back(command.group());
  }
  return words;
}

absl::CommandLineFlag& FlagOf(const Option& option) {
  absl::CommandLineFlag* flag = absl::FindCommandLineFlag(absl::StrReplaceAll(option.name, {{"-", "_"}}));
  TACTUS_CHECK(flag != nullptr, "every option is an Abseil flag");
  return *flag;
}

}  // namespace tactus::cli
