// How a moving value is predicted from its baselines. All arithmetic wraps, so any input decodes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/ghosts/codec/section_model.h"

namespace tactus::internal {

// The share, in eighths, of the newer and the older step that a value is expected to repeat.
struct Predictor {
  int newer;
  int older;
};
inline constexpr std::array<Predictor, 8> kPredictors = {{
    {8, 0},     // Steady speed.
    {6, 2},     // Steady speed, with some noise.
    {4, 4},     // With more noise.
    {12, -4},   // Curving.
    {16, -8},   // Steady acceleration.
    {4, 0},     // Slowing.
    {0, 0},     // No trend.
    {24, -16},  // Steady acceleration, three steps on.
}};

// kWraps is false for channels of 64 bits, which then pay nothing for wrapping.
template <bool kWraps>
class Prediction {
 public:
  Prediction(int bits, const std::array<int64_t, kMaxBaselines + 1>& ticks, Predictor predictor, size_t width)
      : bits_(bits) {
    const int64_t age = ticks[0] - ticks[1];
    const int64_t newer_gap = ticks[1] - ticks[2];
    const int64_t older_gap = ticks[2] == ticks[3] ? newer_gap : ticks[2] - ticks[3];
    newer_ = predictor.newer * Ratio(age, newer_gap);
    older_ = predictor.older * Ratio(age, older_gap);
    activity_gain_ = static_cast<uint64_t>(2 * Ratio(age, newer_gap)) / width;
  }

  Lane Wrap(Lane value) const { return kWraps ? WrapToBits(value, bits_) : value; }
  Lane Step(Lane to, Lane from) const { return Wrap(WrappingSub(to, from)); }

  // Not wrapped.
  Lane Predict(Lane newest, Lane middle, Lane oldest) const {
    const uint64_t trend = static_cast<uint64_t>(Step(newest, middle)) * static_cast<uint64_t>(newer_) +
                           static_cast<uint64_t>(Step(middle, oldest)) * static_cast<uint64_t>(older_);
    return WrappingAdd(newest, static_cast<Lane>(trend + (1 << (kWeightBits - 1))) >> kWeightBits);
  }

  // How much a value's last two steps differ. Rows with more tend to have larger residuals.
  uint64_t Activity(Lane newest, Lane middle, Lane oldest) const {
    return std::min(Magnitude(Step(WrappingSub(newest, middle), WrappingSub(middle, oldest))), kMaxActivity);
  }
  // What the sum of a row's activities adds to its scale.
  uint64_t Boost(uint64_t activity) const { return activity * activity_gain_ >> kRatioBits; }

 private:
  static constexpr int kRatioBits = 8;
  static constexpr int kWeightBits = kRatioBits + 3;
  static constexpr int64_t kMaxRatio = 64;
  static constexpr uint64_t kMaxActivity = uint64_t{1} << 24;

  // age / gap with kRatioBits of fraction, rounded down; 0 if no time passed between the baselines.
  static int64_t Ratio(int64_t age, int64_t gap) {
    constexpr int64_t kMaxTicks = int64_t{1} << 20;
    if (gap == 0) return 0;
    return std::min((std::min(age, kMaxTicks) << kRatioBits) / std::min(gap, kMaxTicks),
                    kMaxRatio << kRatioBits);
  }

  int bits_;
  int64_t newer_ = 0;
  int64_t older_ = 0;
  uint64_t activity_gain_ = 0;
};

}  // namespace tactus::internal
