#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace tactus::web {

// A part of a total that threads share, for as long as this object lasts.
class Share {
 public:
  Share() = default;
  Share(std::atomic<int64_t>& total, int64_t amount)
      : total_(&total), amount_(amount), before_(total.fetch_add(amount)) {}
  Share(Share&& other) noexcept { *this = std::move(other); }
  Share& operator=(Share&& other) noexcept {
    std::swap(total_, other.total_);
    std::swap(amount_, other.amount_);
    std::swap(before_, other.before_);
    return *this;
  }
  ~Share() {
    if (total_ != nullptr) *total_ -= amount_;
  }

  // Whether the total was within the limit when this was added. A lone share always fits.
  bool Fits(int64_t limit) const { return before_ == 0 || before_ + amount_ <= limit; }

 private:
  std::atomic<int64_t>* total_ = nullptr;
  int64_t amount_ = 0;
  int64_t before_ = 0;
};

}  // namespace tactus::web
