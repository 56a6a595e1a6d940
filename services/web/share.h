#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace tactus::web {

// A part of a total that threads share, for as long as this object lasts.
class Share {
 public:
  Share() = default;
  Share(std::atomic<int64_t>& total, int64_t amount)
      : total_(&total, GiveBack{amount}), before_(total.fetch_add(amount)) {}

  // Whether the total was within the limit when this was added. A lone share always fits.
  bool Fits(int64_t limit) const { return before_ == 0 || before_ + total_.get_deleter().amount <= limit; }

 private:
  struct GiveBack {
    void operator()(std::atomic<int64_t>* total) const { *total -= amount; }
    int64_t amount;
  };

  std::unique_ptr<std::atomic<int64_t>, GiveBack> total_;
  int64_t before_ = 0;
};

}  // namespace tactus::web
