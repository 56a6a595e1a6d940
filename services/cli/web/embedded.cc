#include "services/cli/web/embedded.h"

#include <vector>

#include "absl/base/no_destructor.h"

// bazel/sdk.bzl defines these. They are null in a command that was built without a module.
extern "C" {
[[gnu::weak]] extern const char tactus_module[], tactus_module_end[];
[[gnu::weak]] extern const char tactus_module_gzip[], tactus_module_gzip_end[];
}

namespace tactus {

std::span<const EmbeddedFile> WebPages() {
  static const absl::NoDestructor<std::vector<EmbeddedFile>> kPages([] {
    std::vector<EmbeddedFile> pages(ConsolePages().begin(), ConsolePages().end());
    if (tactus_module != nullptr) {
      pages.push_back({"tactus.wasm", {tactus_module, tactus_module_end}});
      pages.push_back({"tactus.wasm.gz", {tactus_module_gzip, tactus_module_gzip_end}});
    }
    return pages;
  }());
  return *kPages;
}

}  // namespace tactus
