#pragma once

#include <string>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"

namespace tactus::cli {

// CLI11's help, made shorter: it starts with the usage line, gives most flags one line, and lists the
// commands of a group in place of the group.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(34);
    right_column_width(76);
    long_option_alignment_ratio(0.07F);  // Leaves two spaces before a flag.
    enable_footer_formatting(false);
  }

  std::string make_description(const CLI::App* /*app*/) const override { return ""; }
  std::string make_positionals(const CLI::App* /*app*/) const override { return ""; }

  std::string make_usage(const CLI::App* app, std::string /*name*/) const override {
    const std::string summary = app->get_description();
    return absl::StrCat("Usage: tactus ", app->get_usage(), "\n",
                        summary.empty() ? "" : "\n" + summary + ".\n");
  }

  std::string make_subcommand(const CLI::App* app) const override {
    std::string rows;
    for (const CLI::App* member : app->get_subcommands({})) rows += make_subcommand(member);
    const CLI::App named_by_usage(app->get_description(), app->get_usage());
    return rows.empty() ? Formatter::make_subcommand(&named_by_usage) : rows;
  }

  std::string make_option_opts(const CLI::Option* flag) const override {
    return flag->get_expected_min() == 0 ? "" : " " + flag->get_type_name();
  }

  std::string make_option_desc(const CLI::Option* flag) const override {
    const std::string value = flag->get_default_str();
    return absl::StrCat(flag->get_description(), value.empty() ? "" : " (default " + value + ")");
  }

  std::string make_footer(const CLI::App* app) const override {
    return absl::StrCat(Formatter::make_footer(app),
                        "\nEach flag is also a variable, as --json is TACTUS_JSON. The flag wins.\n");
  }
};

}  // namespace tactus::cli
