#include "services/web/pages.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "services/content/scene_loader.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"

namespace tactus::web {
namespace {

std::string_view MediaTypeOf(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kTypes = {{
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".png", "image/png"},
      {".svg", "image/svg+xml"},
      {".txt", "text/plain; charset=utf-8"},
      {".wasm", "application/wasm"},
      {".woff2", "font/woff2"},
  }};
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

std::string ExamplesJson(std::span<const EmbeddedFile> scenes, const std::shared_ptr<const Game>& game) {
  nlohmann::json examples = nlohmann::json::array();
  for (const auto& [name, text] : scenes) {
    if (LoadScene(game, {.scene = {std::string(name), std::string(text)}}).ok())
      examples.push_back({{"name", name.substr(0, name.find('.'))}, {"scene", text}});
  }
  return examples.dump();
}

// Whether an Accept-Encoding header lists gzip, and not with a weight of zero.
bool AcceptsGzip(std::string_view header) {
  for (const std::string_view entry : absl::StrSplit(header, ',')) {
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(entry, ';');
    if (!absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(parts.first), "gzip")) continue;
    double weight = 0;
    return !absl::SimpleAtod(parts.second.substr(parts.second.find('=') + 1), &weight) || weight > 0;
  }
  return false;
}

}  // namespace

Pages::Pages(const WebOptions& options, const std::shared_ptr<const Game>& game) {
  for (const auto& [name, content] : options.pages) Add(name, std::string(content));
  Add("examples.json", ExamplesJson(options.example_scenes, game));
}

void Pages::Add(std::string_view name, std::string content) {
  std::string tag = absl::StrCat("\"", absl::Hex(HashBytes(content)), "\"");
  pages_[absl::StrCat("/", name)] = {MediaTypeOf(name), std::move(tag), std::move(content)};
}

Response Pages::Serve(const Request& request) const {
  const auto found = pages_.find(request.path == "/" ? "/index.html" : request.path);
  if (found == pages_.end())
    return ErrorResponse(absl::NotFoundError(absl::StrCat("there is nothing at ", Quote(request.path))));
  if (request.method != "GET" && request.method != "HEAD") return WrongMethod("GET, HEAD");
  const auto compressed = pages_.find(found->first + ".gz");
  const bool use_gzip = compressed != pages_.end() && AcceptsGzip(request.Header("accept-encoding"));
  const Page& page = use_gzip ? compressed->second : found->second;
  // A browser asks each time, so that it never mixes the files of two builds.
  Headers headers = {{"Cache-Control", "no-cache"}, {"ETag", page.tag}};
  if (compressed != pages_.end()) headers.emplace_back("Vary", "Accept-Encoding");
  if (absl::StrContains(request.Header("if-none-match"), page.tag)) return {304, std::move(headers)};
  headers.emplace_back("Content-Type", found->second.type);
  if (use_gzip) headers.emplace_back("Content-Encoding", "gzip");
  return {200, std::move(headers), page.content};
}

}  // namespace tactus::web
