#include "tests/bench/flock/float_flock.h"

#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace tactus::bench {
namespace {

constexpr float kRange = 4;
constexpr float kSeparationRange = 2;
constexpr float kDensity = 0.298f;  // About 15 neighbours within kRange.
constexpr float kMinSpeed = 4.0f / 30;
constexpr float kMaxSpeed = 8.0f / 30;

struct Boid {
  float x, y, vx, vy;
};

// Totals over one boid's neighbours, itself included.
struct Sums {
  float dx, dy, vx, vy, push_x, push_y, count, unused;
};

__m128 SumEach(__m256 a, __m256 b, __m256 c, __m256 d) {
  const __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, d));
  return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
}

class Flock final : public FloatFlock {
 public:
  explicit Flock(int n)
      : side_(std::sqrt(n / kDensity)),
        columns_(static_cast<int>(side_ / kRange) + 3),
        boids_(n),
        x_(n + 8),
        y_(n + 8),
        vx_(n + 8),
        vy_(n + 8),
        order_(n + 16),
        starts_(columns_ * columns_ + 2),
        sums_(n) {
    std::mt19937 random(7);
    std::uniform_real_distribution<float> unit(0, 1);
    for (Boid& b : boids_) {
      const float heading = unit(random) * 6.2831853f;
      b = {unit(random) * side_, unit(random) * side_, 0.2f * std::cos(heading), 0.2f * std::sin(heading)};
    }
  }

  void Step() override {
    SortIntoCells();
    for (size_t i = 0; i < boids_.size(); ++i) SumNeighbors(i);
    for (size_t i = 0; i < boids_.size(); ++i) {
      __builtin_prefetch(&boids_[order_[i + 16]]);
      Move(sums_[i], boids_[order_[i]]);
    }
  }

  double MeanNeighbors() const override {
    double total = 0;
    for (const Sums& s : sums_) total += s.count - 1;
    return total / sums_.size();
  }

 private:
  int Cell(float x, float y) const {
    return (static_cast<int>(y / kRange) + 1) * columns_ + static_cast<int>(x / kRange) + 1;
  }

  void SortIntoCells() {
    std::ranges::fill(starts_, 0);
    for (const Boid& b : boids_) ++starts_[Cell(b.x, b.y) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t i = 0; i < boids_.size(); ++i) order_[starts_[Cell(boids_[i].x, boids_[i].y) + 1]++] = i;
    for (size_t i = 0; i < boids_.size(); ++i) {
      const Boid& b = boids_[order_[i]];
      x_[i] = b.x, y_[i] = b.y, vx_[i] = b.vx, vy_[i] = b.vy;
    }
  }

  void SumNeighbors(size_t i) {
    const __m256 zero = _mm256_setzero_ps();
    const __m256i lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256 dx = zero, dy = zero, vx = zero, vy = zero, push_x = zero, push_y = zero, count = zero;
    const int cell = Cell(x_[i], y_[i]);
    for (int row = cell - columns_; row <= cell + columns_; row += columns_) {
      for (int j = starts_[row - 1], end = starts_[row + 2]; j < end; j += 8) {
        __m256 x = _mm256_loadu_ps(&x_[j]) - x_[i];
        __m256 y = _mm256_loadu_ps(&y_[j]) - y_[i];
        const __m256 squared = x * x + y * y;
        const __m256 near =
            _mm256_and_ps(_mm256_cmp_ps(squared, zero + kRange * kRange, _CMP_LT_OQ),
                          _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_set1_epi32(end - j), lane)));
        const __m256 push = _mm256_max_ps(kSeparationRange * kSeparationRange - squared, zero);
        x = _mm256_and_ps(near, x), y = _mm256_and_ps(near, y);
        dx += x, dy += y, push_x += x * push, push_y += y * push;
        vx += _mm256_and_ps(near, _mm256_loadu_ps(&vx_[j]));
        vy += _mm256_and_ps(near, _mm256_loadu_ps(&vy_[j]));
        count += _mm256_and_ps(near, zero + 1);
      }
    }
    _mm_storeu_ps(&sums_[i].dx, SumEach(dx, dy, vx, vy));
    _mm_storeu_ps(&sums_[i].push_x, SumEach(push_x, push_y, count, zero));
  }

  void Move(const Sums& s, Boid& b) const {
    const float share = 1 / s.count;
    b.vx += (s.dx / 512 + s.vx / 16) * share - b.vx / 16 - s.push_x / 512 +
            0.012f * ((b.x < 6) - (b.x > side_ - 6));
    b.vy += (s.dy / 512 + s.vy / 16) * share - b.vy / 16 - s.push_y / 512 +
            0.012f * ((b.y < 6) - (b.y > side_ - 6));
    const __m128 speed = _mm_sqrt_ss(_mm_set_ss(b.vx * b.vx + b.vy * b.vy + 1e-12f));
    const float scale =
        _mm_min_ss(_mm_max_ss(speed, _mm_set_ss(kMinSpeed)), _mm_set_ss(kMaxSpeed))[0] / speed[0];
    b.vx *= scale, b.vy *= scale;
    b.x = std::clamp(b.x + b.vx, 0.0f, side_);
    b.y = std::clamp(b.y + b.vy, 0.0f, side_);
  }

  float side_;
  int columns_;
  std::vector<Boid> boids_;
  std::vector<float> x_, y_, vx_, vy_;
  std::vector<int> order_, starts_;
  std::vector<Sums> sums_;
};

}  // namespace

std::unique_ptr<FloatFlock> FloatFlock::Create(int count) { return std::make_unique<Flock>(count); }

}  // namespace tactus::bench
