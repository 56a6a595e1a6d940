#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace tactus::cli {

// One line on standard error, which is erased at the end. It shows only on a terminal.
class ProgressBar {
 public:
  // `unit` is a plural: "ticks".
  explicit ProgressBar(std::string_view unit);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Cheap enough for every step. A `total` of 0 is unknown.
  void Show(int64_t done, int64_t total);

 private:
  const std::string unit_;
  const bool visible_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace tactus::cli
