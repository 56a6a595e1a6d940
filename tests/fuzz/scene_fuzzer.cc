// Any text either loads, or gives errors that each have a place. A line "#FILE" starts an included file, and
// one that starts with a slash is named as JSON.
//
//   tools/bazel build --config=fuzz //tests/fuzz:scene_fuzzer
//   mkdir -p /tmp/corpus
//   bazel-bin/tests/fuzz/scene_fuzzer -dict=tests/fuzz/scene.dict /tmp/corpus tests/fuzz/scene_corpus
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "services/content/scene_loader.h"
#include "services/content/testing/sample_game.h"
#include "sim/base/check.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

void Load(std::string_view input) {
  static const std::shared_ptr<const Game> game = sample::MakeGame();
  const std::vector<std::string> texts = absl::StrSplit(input, "\n#FILE\n");
  const auto to_file = [](const std::string& text) {
    return SourceFile{text.starts_with('/') ? "file:.json" : "file", text};
  };
  SceneSource source{.scene = to_file(texts[0])};
  for (size_t i = 1; i < texts.size(); ++i) source.included.push_back(to_file(texts[i]));
  const absl::Status status = LoadScene(game, source).status();
  if (status.ok()) return;
  TACTUS_CHECK(absl::IsInvalidArgument(status), status.message());
  for (const std::string_view line : absl::StrSplit(status.message(), '\n')) {
    TACTUS_CHECK(line.starts_with("file:") || line.starts_with("there are more errors"), line);
    TACTUS_CHECK(ValidTextLength(line) == line.size(), "a message is valid UTF-8");
  }
}

}  // namespace
}  // namespace tactus

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tactus::Load({reinterpret_cast<const char*>(data), size});
  return 0;
}
