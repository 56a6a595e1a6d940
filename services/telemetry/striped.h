// Totals that every worker adds to on every tick. Each thread has its own cache lines and takes no lock.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace tactus {

template <size_t kCells>
class StripedTotals {
 public:
  void Add(size_t cell, int64_t amount) {
    stripes_[StripeOfThisThread()].cells[cell].fetch_add(amount, std::memory_order_relaxed);
  }
  int64_t Total(size_t cell) const {
    int64_t total = 0;
    for (const Stripe& stripe : stripes_) total += stripe.cells[cell].load(std::memory_order_relaxed);
    return total;
  }

 private:
  // Past this many, threads share.
  static constexpr size_t kStripes = 64;

  struct alignas(64) Stripe {
    std::array<std::atomic<int64_t>, kCells> cells{};
  };

  static size_t StripeOfThisThread() {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t stripe = threads++ % kStripes;
    return stripe;
  }

  std::array<Stripe, kStripes> stripes_;
};

class StripedCounter {
 public:
  void Add(int64_t amount) { totals_.Add(0, amount); }
  int64_t Total() const { return totals_.Total(0); }

 private:
  StripedTotals<1> totals_;
};

class DurationHistogram {
 public:
  // The top of each bucket, in microseconds. One more has no top.
  static constexpr std::array<int64_t, 15> kBounds = {10,     50,      100,     250,       500,
                                                      1'000,  2'500,   5'000,   10'000,    25'000,
                                                      50'000, 100'000, 250'000, 1'000'000, 5'000'000};

  void Observe(std::chrono::nanoseconds duration) {
    const int64_t micros = std::chrono::ceil<std::chrono::microseconds>(duration).count();
    totals_.Add(std::ranges::lower_bound(kBounds, micros) - kBounds.begin(), 1);
    totals_.Add(kSumCell, duration.count());
  }
  int64_t CountIn(size_t bucket) const { return totals_.Total(bucket); }
  std::chrono::nanoseconds Sum() const { return std::chrono::nanoseconds(totals_.Total(kSumCell)); }

 private:
  static constexpr size_t kSumCell = kBounds.size() + 1;

  StripedTotals<kSumCell + 1> totals_;
};

}  // namespace tactus
