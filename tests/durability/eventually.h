#pragma once

#include <chrono>
#include <thread>

namespace tactus::testing {

// Whether `holds` comes true. The limit is for a machine that is very busy.
template <class Fn>
bool Eventually(Fn holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(45);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace tactus::testing
