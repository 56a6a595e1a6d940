#include "services/cli/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "services/cli/output.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr size_t kWidth = 24;
constexpr auto kDrawInterval = std::chrono::milliseconds(100);

bool IsOnTerminal() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

ProgressBar::ProgressBar(std::string_view unit) : unit_(unit), visible_(IsOnTerminal()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) PrintToStandardError(kEraseLine);
}

void ProgressBar::Show(int64_t done, int64_t total) {
  if (!visible_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kDrawInterval;
  drawn_ = true;
  if (total <= 0) return PrintToStandardError(absl::StrCat(kEraseLine, done, " ", unit_));
  const double share = std::clamp(static_cast<double>(done) / static_cast<double>(total), 0.0, 1.0);
  std::string bar(static_cast<size_t>(share * kWidth), '#');
  bar.resize(kWidth, '.');
  PrintToStandardError(absl::StrCat(kEraseLine, "[", bar, "] ", done, " of ", total, " ", unit_));
}

}  // namespace tactus::cli
