#include "services/cli/web/web_flags.h"

#include <string>

#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "services/cli/shared_flags.h"
#include "services/cli/web/embedded.h"

ABSL_FLAG(std::string, web, "127.0.0.1:7421", "Where to serve the console and browsers, or 'off'");
ABSL_FLAG(std::string, web_hosts, "", "Names of this server that browsers use, besides localhost");
ABSL_FLAG(std::string, web_origins, "", "Other sites whose pages may call, as in https://game.example");
ABSL_FLAG(int64_t, max_web_connections, tactus::WebOptions().max_connections, "Connections to the web port");

namespace tactus::cli {
namespace {

std::vector<std::string> ItemsOf(const absl::Flag<std::string>& flag) {
  return absl::StrSplit(absl::GetFlag(flag), absl::ByAnyChar(", "), absl::SkipEmpty());
}

}  // namespace

std::vector<Option> WebFlags() {
  return {{"web", "HOST:PORT"},
          {"web-hosts", "NAME,..."},
          {"web-origins", "ORIGIN,..."},
          {"max-web-connections", "N"}};
}

absl::StatusOr<WebOptions> ReadWebFlags() {
  WebOptions options = {.listen = absl::GetFlag(FLAGS_web),
                        .allowed_hosts = ItemsOf(FLAGS_web_hosts),
                        .allowed_origins = ItemsOf(FLAGS_web_origins),
                        .pages = ConsolePages(),
                        .example_scenes = ExampleScenes()};
  if (options.listen == "off") return WebOptions();
  RETURN_IF_ERROR(HostOf("--web", options.listen).status());
  const int64_t connections = absl::GetFlag(FLAGS_max_web_connections);
  RETURN_IF_ERROR(CheckRange("--max-web-connections", connections, 1, INT32_MAX));
  options.max_connections = static_cast<int32_t>(connections);
  return options;
}

}  // namespace tactus::cli
