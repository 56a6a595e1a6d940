#include "services/cli/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "services/cli/help_formatter.h"
#include "services/cli/variables.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

using absl::StrCat;
using Words = std::vector<std::string>;

// "-" and negative numbers are arguments.
bool IsFlag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && !absl::ascii_isdigit(word[1]);
}

// CLI11 takes "[a,b]" for a list. With each character doubled, it takes it as it is.
std::string EscapeBrackets(const std::string& value) {
  if (!value.starts_with('[') || !value.ends_with(']')) return value;
  std::string doubled;
  for (const char character : value) doubled.append(2, character);
  return doubled;
}

// "SCENE" for an argument, and "--ticks N" for a flag.
std::string Spelling(const CLI::Option& option) {
  return option.get_positional() ? option.get_name() : StrCat(option.get_name(), " ", option.get_type_name());
}

Words SubcommandNames(const CLI::App& group) {
  Words names;
  for (const CLI::App* member : group.get_subcommands({})) names.push_back(member->get_name());
  return names;
}

std::string Suggest(std::string_view typed, const Words& known) {
  return DidYouMean(typed, std::vector<std::string_view>(known.begin(), known.end()));
}

void DeclareArguments(std::string_view spelling, CLI::App& app, Words& values) {
  for (const std::string_view word : absl::StrSplit(spelling, ' ', absl::SkipEmpty())) {
    const std::string name(*absl::StrSplit(word, absl::ByAnyChar("[]."), absl::SkipEmpty()).begin());
    const auto append = [name, &values](const std::string& value) {
      if (value.empty()) throw CLI::ConversionError(name + " is empty");
      values.push_back(value);
    };
    CLI::Option* argument = app.add_option(name)->required(!word.starts_with('['))->each(append);
    if (absl::StrContains(word, "...")) argument->expected(1, -1)->allow_extra_args();
  }
}

// Adds to `app` what `command` takes, or if that is null what a group takes.
Action Declare(const Subcommand* command, CLI::App& app, Invocation& call) {
  FlagSet flags(app);
  Action action;
  if (command != nullptr) {
    DeclareArguments(command->arguments, app, call.arguments);
    action = command->handler.declare(flags);
    if (command->calls_server) call.connection.Declare(flags);
  }
  flags.Add("--json", &call.json, "Print JSON");
  // So that it is set even if --version ends the parsing.
  app.get_option("--json")->trigger_on_parse();
  app.set_help_flag("-h,--help", "Print this help");
  CLI::Option* version =
      app.set_version_flag("--version", "", "Print the versions of the release and the game");
  if (app.get_parent() != nullptr) version->group("");
  return action;
}

// Parses one line. Only the command that the line names gets its flags declared, which keeps start-up short.
class Parser {
 public:
  Parser(std::span<const Subcommand> commands, Invocation& call) : commands_(commands), call_(call) {
    root_.set_help_flag();
    root_.formatter(std::make_shared<HelpFormatter>());
    root_.require_subcommand(0, 1)->group("Commands")->option_defaults()->group("Flags");
    for (const Subcommand& command : commands) {
      CLI::App* app = &root_;
      for (const std::string& word : Words(absl::StrSplit(command.name, ' '))) {
        CLI::App* known = app->get_subcommand_no_throw(word);
        app = known != nullptr ? known : app->add_subcommand(word);
      }
      app->description(std::string(command.summary))
          ->footer(std::string(absl::StripTrailingAsciiWhitespace(command.details)));
      app->usage(StrCat(command.name, command.arguments.empty() ? "" : " ", command.arguments));
      command_of_[app] = &command;
    }
  }

  CommandLine Parse(std::span<const std::string> typed, const Action& print_version) {
    CommandLine line = {.status = ClassifyWords(typed)};
    if (command_ == nullptr) Declare(nullptr, *app_, call_);
    app_->usage(Synopsis());
    line.usage = StrCat("Usage: tactus ", app_->get_usage(), "\nFor more, run: tactus ", Path(), "--help\n");
    if (command_ != nullptr) line.failure_exit_code = command_->failure_exit_code;
    if (!line.status.ok()) return line;
    try {
      root_.parse(InLibraryOrder());
      line.action = action_;
    } catch (const CLI::CallForHelp&) {
      return {.help = app_->help()};
    } catch (const CLI::CallForVersion&) {
      return {.action = print_version};
    } catch (const CLI::RequiredError&) {
      const auto is_missing = [](const CLI::Option* option) {
        return option->get_required() && option->empty();
      };
      line.status = UsageError("missing " + Spelling(*std::as_const(*app_).get_options(is_missing).front()));
    } catch (const CLI::ParseError& error) {
      line.status = UsageError(error.what());
    }
    if (const absl::Status mistake = FindMistake(); !mistake.ok()) line.status = mistake;
    RecordSources();
    call_.warnings = MisspeltVariables(
        call_.sources, [&](const std::string& variable) { return TakesValue(variable).has_value(); });
    return line;
  }

 private:
  // CLI11 takes a command's flags only after its name, so this sorts the words into the name, flags and
  // arguments.
  absl::Status ClassifyWords(std::span<const std::string> typed) {
    bool flags_ended = false;
    while (!typed.empty()) {
      const std::string& word = typed.front();
      typed = typed.subspan(1);
      if (!flags_ended && word == "--") {
        flags_ended = true;
      } else if (!flags_ended && IsFlag(word)) {
        RETURN_IF_ERROR(TakeFlag(word, typed));
      } else if (command_ != nullptr) {
        arguments_.push_back(EscapeBrackets(word));
      } else if (word == "help") {
        flags_.emplace_back("--help");
      } else {
        RETURN_IF_ERROR(EnterSubcommand(word));
      }
    }
    // A world may be named "help", so the word asks for help only where it cannot be all the arguments.
    if (arguments_ == Words{"help"} &&
        (command_->arguments.empty() || absl::StrContains(command_->arguments, ' ')))
      flags_.emplace_back("--help");
    return absl::OkStatus();
  }

  // Takes the flag's value from `rest`, if it is there.
  absl::Status TakeFlag(const std::string& word, std::span<const std::string>& rest) {
    auto [name, value] = std::pair<std::string, std::string>(absl::StrSplit(word, absl::MaxSplits('=', 1)));
    const std::optional<bool> takes_value = TakesValue(name);
    if (!takes_value && command_ == nullptr) return UsageError(StrCat("unknown flag ", Quote(name)));
    if (name == word && !takes_value.value_or(false)) {
      flags_.push_back(name);
      return absl::OkStatus();
    }
    if (name == word && !rest.empty() && !rest.front().starts_with("--")) {
      value = rest.front();
      rest = rest.subspan(1);
    }
    // CLI11 would take the next flag for the value, and `--insecure=$UNSET` for true.
    if (value.empty()) {
      missing_value_.Update(UsageError(name + " needs a value"));
    } else {
      flags_.push_back(StrCat(name, "=", EscapeBrackets(value)));
    }
    return absl::OkStatus();
  }

  absl::Status EnterSubcommand(const std::string& word) {
    CLI::App* member = app_->get_subcommand_no_throw(word);
    if (member == nullptr)
      return UsageError(
          StrCat("unknown ", Path(), "command ", Quote(word), Suggest(word, SubcommandNames(*app_))));
    app_ = member;
    path_.push_back(word);
    if (command_of_.contains(app_)) {
      command_ = command_of_.at(app_);
      action_ = Declare(command_, *app_, call_);
    }
    return absl::OkStatus();
  }

  // For a flag or a variable of any command, and otherwise empty. The commands that share one agree.
  std::optional<bool> TakesValue(const std::string& name) const {
    if (const CLI::Option* own = app_->get_option_no_throw(name)) return own->get_expected_min() > 0;
    // The last commands have the fewest flags to declare.
    for (auto command = commands_.rbegin(); command != commands_.rend(); ++command) {
      CLI::App app;
      Invocation unused = {.out = call_.out};
      const Action action = Declare(&*command, app, unused);
      if (const CLI::Option* flag = app.get_option_no_throw(name)) return flag->get_expected_min() > 0;
    }
    return std::nullopt;
  }

  // CLI11 reads from the back.
  Words InLibraryOrder() const {
    Words words = path_;
    words.insert(words.end(), flags_.begin(), flags_.end());
    if (!arguments_.empty()) words.emplace_back("--");
    words.insert(words.end(), arguments_.begin(), arguments_.end());
    return {words.rbegin(), words.rend()};
  }

  // Finds the mistakes that CLI11 reports only after their effects, such as the flag that a typo leaves out.
  absl::Status FindMistake() const {
    if (command_ == nullptr) return UsageError("missing command");
    RETURN_IF_ERROR(missing_value_);
    Words known;
    for (const CLI::Option* flag : Flags()) {
      known.push_back(flag->get_name());
      if (TimesTyped(flag) > 1) return UsageError(flag->get_name() + " is given more than once");
    }
    for (const std::string& flag : flags_) {
      const std::string name = flag.substr(0, flag.find('='));
      if (app_->get_option_no_throw(name) == nullptr)
        return UsageError(StrCat(Path(), "has no flag ", Quote(name), Suggest(name, known)));
    }
    for (const std::string& word : root_.remaining(/*recurse=*/true)) {
      if (word != "--") return UsageError(StrCat("unexpected argument ", Quote(word)));
    }
    return absl::OkStatus();
  }

  void RecordSources() {
    for (const CLI::Option* flag : Flags()) {
      const bool has_variable = !absl::NullSafeStringView(std::getenv(flag->get_envname().c_str())).empty();
      const Source if_untyped = has_variable ? Source::kVariable : Source::kDefault;
      call_.sources[flag->get_name()] = TimesTyped(flag) > 0 ? Source::kFlag : if_untyped;
    }
  }

  // Leaves out the arguments, --help and --version.
  std::vector<const CLI::Option*> Flags() const {
    return std::as_const(*app_).get_options(
        [](const CLI::Option* flag) { return !flag->get_envname().empty(); });
  }

  ptrdiff_t TimesTyped(const CLI::Option* flag) const {
    return std::ranges::count(app_->parse_order(), flag);
  }

  // The words of the command's name so far, each with a space after it.
  std::string Path() const { return path_.empty() ? "" : absl::StrJoin(path_, " ") + " "; }

  // The command with all that it cannot do without, or the words that can come next.
  std::string Synopsis() const {
    if (command_ == nullptr) return StrCat(Path(), absl::StrJoin(SubcommandNames(*app_), "|"), " ...");
    std::string synopsis = app_->get_usage();
    for (const CLI::Option* flag : Flags()) {
      if (flag->get_required()) absl::StrAppend(&synopsis, " ", Spelling(*flag));
    }
    return synopsis + " [FLAGS]";
  }

  const std::span<const Subcommand> commands_;
  Invocation& call_;
  CLI::App root_{"Tactus hosts deterministic game worlds"};
  std::map<const CLI::App*, const Subcommand*> command_of_;
  // The program, group or command that the words in `path_` name. The next two are set once it is a command.
  CLI::App* app_ = &root_;
  const Subcommand* command_ = nullptr;
  Action action_;
  Words path_;
  Words flags_;
  Words arguments_;
  // Kept until the end, since asking for help wins over it.
  absl::Status missing_value_;
};

}  // namespace

CommandLine ParseCommandLine(std::span<const Subcommand> commands, const Action& print_version,
                             std::span<const std::string> typed, Invocation& call) {
  return Parser(commands, call).Parse(typed, print_version);
}

}  // namespace tactus::cli
