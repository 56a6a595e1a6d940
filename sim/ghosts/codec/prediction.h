// How a moving value is predicted from its baselines. All arithmetic wraps, so any input decodes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/ghosts/codec/section_model.h"

namespace tactus::internal {

// The share, in eighths, of the newer and the older step that a value is expected to repeat.
struct StepWeights {
  int newer;
  int older;
};
inline constexpr std::array<StepWeights, 8> kPredictors = {{
    {8, 0},     // Steady speed.
    {6, 2},     // Steady speed, with some noise.
    {4, 4},     // With more noise.
    {12, -4},   // Curving.
    {16, -8},   // Steady acceleration.
    {4, 0},     // Slowing.
    {0, 0},     // No trend.
    {24, -16},  // Steady acceleration, three steps on.
}};

// Of fraction, in a weight times a tick ratio.
inline constexpr int kWeightBits = TickRatios::kFractionBits + 3;
inline constexpr uint64_t kHalfWeight = uint64_t{1} << (kWeightBits - 1);

// LanePrediction::Trend, for steps that have been multiplied by their tick ratios.
constexpr Lane ScaledTrend(StepWeights predictor, uint64_t newer_step, uint64_t older_step) {
  const uint64_t weighted = newer_step * static_cast<uint64_t>(predictor.newer) +
                            older_step * static_cast<uint64_t>(predictor.older);
  return static_cast<Lane>(weighted + kHalfWeight) >> kWeightBits;
}

// kWraps is false for channels of 64 bits, which then pay nothing for wrapping.
template <bool kWraps>
class LanePrediction {
 public:
  LanePrediction(int bits, TickRatios ratios, StepWeights predictor, size_t width)
      : bits_(bits),
        newer_(predictor.newer * ratios.newer),
        older_(predictor.older * ratios.older),
        activity_gain_(static_cast<uint64_t>(2 * ratios.newer) / width) {}

  Lane Wrap(Lane value) const {
    if constexpr (!kWraps) return value;
    // WrapToBits, without the 64-bit signed shift that vectors lack.
    const uint64_t half = uint64_t{1} << (bits_ - 1);
    return static_cast<Lane>(((static_cast<uint64_t>(value) + half) & (2 * half - 1)) - half);
  }
  Lane Step(Lane to, Lane from) const { return Wrap(WrappingSub(to, from)); }

  // The step that is expected after these two.
  Lane Trend(Lane newer_step, Lane older_step) const {
    const uint64_t weighted = static_cast<uint64_t>(newer_step) * static_cast<uint64_t>(newer_) +
                              static_cast<uint64_t>(older_step) * static_cast<uint64_t>(older_);
    return static_cast<Lane>(weighted + kHalfWeight) >> kWeightBits;
  }
  // Not wrapped.
  Lane Predict(Lane newest, Lane middle, Lane oldest) const {
    return WrappingAdd(newest, Trend(Step(newest, middle), Step(middle, oldest)));
  }
  // The same with 32-bit multiplications, which vectors have. If a step needs more, it sets a bit of
  // `long_steps`.
  Lane PredictShort(Lane newest, Lane middle, Lane oldest, uint64_t& long_steps) const {
    // The sum is biased, so that its shift can be unsigned.
    constexpr uint64_t kStepBias = uint64_t{1} << 31;
    constexpr uint64_t kSumBias = uint64_t{1} << 62;
    const Lane newer_step = Step(newest, middle);
    const Lane older_step = Step(middle, oldest);
    long_steps |=
        ((static_cast<uint64_t>(newer_step) + kStepBias) | (static_cast<uint64_t>(older_step) + kStepBias)) >>
        32;
    const auto product = [](Lane step, int32_t weight) {
      return static_cast<uint64_t>(int64_t{static_cast<int32_t>(step)} * weight);
    };
    const uint64_t weighted =
        product(newer_step, newer_) + product(older_step, older_) + kHalfWeight + kSumBias;
    return static_cast<Lane>(static_cast<uint64_t>(newest) + (weighted >> kWeightBits) -
                             (kSumBias >> kWeightBits));
  }

  // How much a value's last two steps differ. Rows with more tend to have larger residuals.
  uint32_t Activity(Lane newest, Lane middle, Lane oldest) const {
    return Activity(WrappingSub(newest, middle), WrappingSub(middle, oldest));
  }
  uint32_t Activity(Lane newer_step, Lane older_step) const {
    const Lane change = Step(newer_step, older_step);
    const auto clamped = static_cast<int32_t>(std::clamp(change, -kMaxActivity, kMaxActivity));
    return static_cast<uint32_t>(clamped < 0 ? -clamped : clamped);
  }
  // What the sum of a row's activities adds to its scale.
  uint64_t Boost(uint64_t activity) const { return activity * activity_gain_ >> TickRatios::kFractionBits; }

 private:
  static constexpr Lane kMaxActivity = Lane{1} << 24;

  int bits_;
  int32_t newer_;
  int32_t older_;
  uint64_t activity_gain_;
};

}  // namespace tactus::internal
