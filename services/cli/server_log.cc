#include "services/cli/server_log.h"

#include "absl/log/globals.h"
#include "absl/log/log_entry.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "services/cli/escape.h"
#include "services/cli/output.h"

namespace tactus::cli {
namespace {

std::string TimeOf(const absl::LogEntry& entry) {
  return absl::FormatTime("%Y-%m-%d%ET%H:%M:%E3SZ", entry.timestamp(), absl::UTCTimeZone());
}

std::string LevelOf(const absl::LogEntry& entry) {
  return entry.verbosity() > 0 ? "DEBUG" : absl::LogSeverityName(entry.log_severity());
}

// A fatal entry comes twice: with its message, and then with its stack.
std::string_view MessageOf(const absl::LogEntry& entry) {
  return entry.stacktrace().empty() ? entry.text_message() : entry.stacktrace();
}

// Every entry about one world starts with "world NAME: ".
std::string_view WorldOf(std::string_view message) {
  if (!absl::ConsumePrefix(&message, "world ")) return {};
  const size_t end = message.find_first_of(" :");
  return end != std::string_view::npos && message[end] == ':' ? message.substr(0, end) : "";
}

std::string TextLogLine(const absl::LogEntry& entry) {
  return absl::StrCat(TimeOf(entry), " ", LevelOf(entry), " ", Printable(MessageOf(entry)), "\n");
}

std::string JsonLogLine(const absl::LogEntry& entry) {
  Json line = {{"time", TimeOf(entry)},
               {"level", absl::AsciiStrToLower(LevelOf(entry))},
               {"message", MessageOf(entry)},
               {"source", absl::StrCat(entry.source_basename(), ":", entry.source_line())}};
  if (const std::string_view world = WorldOf(MessageOf(entry)); !world.empty()) line["world"] = world;
  return JsonLine(std::move(line)) + "\n";
}

class Sink final : public absl::LogSink {
 public:
  Sink(bool json, absl::LogSeverity least) : json_(json), least_(least) {}

  void Send(const absl::LogEntry& entry) override {
    if (entry.log_severity() >= least_) PrintToStandardError(json_ ? JsonLogLine(entry) : TextLogLine(entry));
  }

 private:
  const bool json_;
  // gRPC can set Abseil's own minimum.
  const absl::LogSeverity least_;
};

}  // namespace

void StartServerLog(bool json, std::string_view level) {
  using enum absl::LogSeverity;
  if (level == "debug") absl::SetGlobalVLogLevel(1);
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  // Never freed, since threads can log while the process exits.
  absl::AddLogSink(new Sink(json, level == "error" ? kError : level == "warning" ? kWarning : kInfo));
}

}  // namespace tactus::cli
