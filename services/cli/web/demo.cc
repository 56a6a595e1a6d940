#include "services/cli/web/demo.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "services/base/status.h"
#include "services/cli/escape.h"
#include "services/cli/web/embedded.h"
#include "services/content/scene_loader.h"

namespace tactus::cli {
namespace {

SceneSource Example(std::string_view id) {
  const std::string name = absl::StrCat(id, ".yaml");
  return {
      .scene = {name, std::string(std::ranges::find(ExampleScenes(), name, &EmbeddedFile::name)->content)}};
}

// A server that listens everywhere is at localhost too, and not every browser opens these.
std::string ForABrowser(std::string_view url) {
  return absl::StrReplaceAll(url, {{"//0.0.0.0:", "//localhost:"}, {"//[::]:", "//localhost:"}});
}

}  // namespace

absl::StatusOr<std::string> HostDemo(const Invocation& call, Server& server) {
  RETURN_IF_ERROR(server.EnsureWorld("flock", Example("flock")));
  std::vector<std::string_view> games;
  for (const std::string_view name : {"arena", "football", "platformer"}) {
    // Another game's command gets only those before the first whose rules it lacks. The platformer is last,
    // since it would load in a game whose own input cannot play it.
    const SceneSource source = Example(name);
    if (!LoadScene(call.game, source).ok()) break;
    RETURN_IF_ERROR(server.EnsureWorld(std::string(name), source));
    games.push_back(name);
  }

  std::string text =
      games.empty() ? "\nThe world 'flock' is here.\n"
                    : absl::StrCat("\nThese worlds are here: flock, ", absl::StrJoin(games, ", "), ".\n");
  if (!server.web_url().empty()) {
    absl::StrAppend(&text, "Open ", ForABrowser(server.web_url()), " to watch",
                    games.empty() ? " it.\n" : ", and to play in a tab for each player.\n");
  }
  absl::StrAppend(&text, "In another terminal, try:\n");
  const std::string server_flag = server.address() == kDefaultAddress ? "" : " --server " + server.address();
  for (const std::string_view command :
       {"world get flock", "watch flock --count 5", "entity list flock --limit 5",
        "marker select flock --player 1 --entity 1", "marker list flock"}) {
    absl::StrAppend(&text, "  ", Printable(call.program), " ", command, server_flag, "\n");
  }
  return absl::StrCat(text, "  ", Printable(call.program), " --help\n\n");
}

}  // namespace tactus::cli
