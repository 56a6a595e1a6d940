#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "services/web/http_message.h"
#include "services/web/web_options.h"
#include "sim/ecs/game.h"

namespace tactus::web {

// What anyone can GET: the console's files, the game's WebAssembly module and the example scenes. Nothing is
// read from disk. If there is a page NAME.gz, a client that accepts gzip gets it in place of NAME.
class Pages {
 public:
  Pages(const WebOptions& options, const std::shared_ptr<const Game>& game);

  Response Serve(const Request& request) const;

 private:
  struct Page {
    std::string_view type;
    std::string tag;
    std::string content;
  };

  void Add(std::string_view name, std::string content);

  // By path.
  absl::flat_hash_map<std::string, Page> pages_;
};

}  // namespace tactus::web
