#include "sim/ghosts/codec/channel_coder.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "sim/base/bytes.h"
#include "sim/ghosts/codec/fast_cpu.h"
#include "sim/ghosts/codec/prediction.h"

namespace tactus::internal {
namespace {

using Values = std::array<const Lane*, kMaxChannelWidth>;

// The encoder picks its parameters by trying them on at most this many rows, evenly spread. With a
// third as many, bad picks cost a flock half a bit a ghost.
constexpr size_t kMaxSampleRows = 64;
constexpr int kMaxLevel = 62;
constexpr int kLevelK = 2;
// Of fraction, in the scale that an adaptive k follows.
constexpr int kScaleBits = 3;

int BitWidth(uint64_t value) { return static_cast<int>(std::bit_width(value)); }

int AdaptiveK(int level, uint64_t boost) { return BitWidth(((uint64_t{1} << level) + boost) >> kScaleBits); }

// Calls fn(prediction) with the one for the channel's width in bits.
template <class Fn>
auto WithPrediction(const ChannelInput& input, size_t predictor, Fn fn) {
  if (input.bits == 64)
    return fn(LanePrediction<false>(64, input.ticks, kPredictors[predictor], input.width));
  return fn(LanePrediction<true>(input.bits, input.ticks, kPredictors[predictor], input.width));
}

template <class Fn>
void ForEachSample(size_t count, Fn fn) {
  const size_t stride = (count + kMaxSampleRows - 1) / kMaxSampleRows;
  for (size_t i = stride / 2; i < count; i += stride) fn(i);
}

template <class P>
uint64_t BoostOf(const ChannelInput& input, const P& prediction, size_t row) {
  uint64_t activity = 0;
  for (size_t axis = 0; axis < input.width; ++axis) {
    const auto [newest, middle, oldest] = input.history[axis];
    activity += prediction.Activity(newest[row], middle[row], oldest[row]);
  }
  return prediction.Boost(activity);
}

// The one whose residuals have the fewest bits, counting its own code.
size_t ChoosePredictor(const ChannelInput& input, const Values& values) {
  constexpr size_t kMaxSamples = kMaxSampleRows * kMaxChannelWidth;
  std::array<Lane, kMaxSamples> actual, newer, older;
  size_t count = 0;
  for (size_t axis = 0; axis < input.width; ++axis) {
    const auto [newest, middle, oldest] = input.history[axis];
    const auto step = [&](Lane to, Lane from) { return WrapToBits(WrappingSub(to, from), input.bits); };
    ForEachSample(input.row_count, [&](size_t i) {
      actual[count] = step(values[axis][i], newest[i]);
      newer[count] = step(newest[i], middle[i]);
      older[count++] = step(middle[i], oldest[i]);
    });
  }
  size_t best = 0;
  int best_cost = std::numeric_limits<int>::max();
  RunFast([&] {
    for (size_t predictor = 0; predictor < kPredictors.size(); ++predictor) {
      const LanePrediction<false> prediction(64, input.ticks, kPredictors[predictor], input.width);
      int cost = CodeLength(predictor, 0, Tail::kHeavy);
      for (size_t i = 0; i < count; ++i)
        cost += BitWidth(ZigZag(WrappingSub(actual[i], prediction.Trend(newer[i], older[i]))));
      if (cost < best_cost) best = predictor, best_cost = cost;
    }
  });
  return best;
}

// One moving row cannot repay the parameters of a group, so it has only a k, coded against this one.
bool IsLone(const ChannelInput& input) { return input.moving && input.row_count == 1; }
int LoneK(const ChannelInput& input) {
  return BitWidth(
      WithPrediction(input, 0, [&](const auto prediction) { return BoostOf(input, prediction, 0); }) >> 1);
}

uint64_t ChainResidual(const ChannelInput& input, const Values& values, size_t axis, size_t row) {
  const Lane before = row == 0 ? (*input.chain_start)[axis] : values[axis][row - 1];
  return ZigZag(WrapToBits(WrappingSub(values[axis][row], before), input.bits));
}

bool ChainIsShorter(const ChannelInput& input, const Values& values) {
  int saved = 0;
  for (size_t axis = 0; axis < input.width; ++axis) {
    ForEachSample(input.row_count, [&](size_t i) {
      const Lane change = WrapToBits(WrappingSub(values[axis][i], input.history[axis][0][i]), input.bits);
      saved += BitWidth(ZigZag(change)) - BitWidth(ChainResidual(input, values, axis, i));
    });
  }
  return saved > 0;
}

// Calls fn(row, prediction, predicted value) along one axis.
template <class Fn>
void ForEachPrediction(const ChannelInput& input, size_t predictor, size_t axis, Fn shared_fn) {
  WithPrediction(input, predictor, [&](const auto shared) {
    RunFast([&] {
      // Copies, which the stores cannot alias.
      const auto prediction = shared;
      const Fn fn = shared_fn;
      const auto [newest, middle, oldest] = input.history[axis];
      const size_t count = input.row_count;
      if (!input.moving) {
        for (size_t i = 0; i < count; ++i) fn(i, prediction, newest[i]);
        return;
      }
      // Nearly all steps are short. If one is not, the second loop does it all again.
      uint64_t long_steps = 0;
      for (size_t i = 0; i < count; ++i)
        fn(i, prediction, prediction.PredictShort(newest[i], middle[i], oldest[i], long_steps));
      for (size_t i = 0; long_steps != 0 && i < count; ++i)
        fn(i, prediction, prediction.Predict(newest[i], middle[i], oldest[i]));
    });
  });
}

}  // namespace

ChannelInput InputOf(SectionModel& model, const GhostLayout& layout, GhostLayout::Channel channel,
                     RowGroup group) {
  ChannelInput input{model.rows(group).size(), channel.width,
                     layout.columns()[channel.first_column].quantizer.bits(), group == RowGroup::kMoving,
                     model.baselines().ticks};
  for (uint32_t axis = 0; axis < channel.width; ++axis)
    input.history[axis] = model.HistoryOf(group, channel.first_column + axis, axis);
  if (group != RowGroup::kNew) return input;
  input.chain_start.emplace();
  for (uint32_t axis = 0; axis < channel.width; ++axis)
    (*input.chain_start)[axis] = model.ChainStart(channel.first_column + axis);
  return input;
}

void ChannelCoder::Write(const ChannelInput& input, const Values& values, BitWriter& out) {
  const size_t predictor = input.moving ? ChoosePredictor(input, values) : 0;
  if (input.moving) out.Number(predictor);
  const bool chained = input.chain_start && out.Flag(ChainIsShorter(input, values));
  for (size_t axis = 0; axis < input.width; ++axis) {
    residuals_[axis].resize(input.row_count);
    if (chained) {
      for (size_t i = 0; i < input.row_count; ++i)
        residuals_[axis][i] = ChainResidual(input, values, axis, i);
      continue;
    }
    ForEachPrediction(input, predictor, axis,
                      [residuals = residuals_[axis].data(), own = values[axis]](
                          size_t i, const auto& prediction, Lane guess) {
                        residuals[i] = ZigZag(prediction.Step(own[i], guess));
                      });
  }
  WriteResiduals(input, out);
}

void ChannelCoder::WriteResiduals(const ChannelInput& input, BitWriter& out) {
  if (IsLone(input)) {
    const int expected = LoneK(input);
    const auto cost = [&](int k) {
      int bits = CodeLength(ZigZag(k - expected), 0, Tail::kHeavy);
      for (size_t axis = 0; axis < input.width; ++axis)
        bits += CodeLength(residuals_[axis][0], k, Tail::kHeavy);
      return bits;
    };
    int widest = 0;
    for (size_t axis = 0; axis < input.width; ++axis)
      widest = std::max(widest, BitWidth(residuals_[axis][0]));
    const int fitted = std::clamp(widest - 1, 0, kMaxLevel);
    const int k =
        std::ranges::min({expected, std::max(expected - 1, 0), expected + 1, fitted}, std::less(), cost);
    out.Number(ZigZag(k - expected));
    for (size_t axis = 0; axis < input.width; ++axis) out.Number(residuals_[axis][0], k);
    return;
  }
  if (!WriteSparseRows(input, out)) return;
  const Parameters parameters = ChooseParameters(input);
  out.Flag(parameters.tail == Tail::kHeavy);
  if (input.moving) out.Flag(parameters.adaptive);
  out.Number(static_cast<uint64_t>(parameters.level), kLevelK);
  FillKs(input, parameters);
  for (size_t axis = 0; axis < input.width; ++axis)
    out.Numbers(residuals_[axis], ks_.data(), parameters.tail);
}

bool ChannelCoder::WriteSparseRows(const ChannelInput& input, BitWriter& out) {
  const auto bits_of = [&](size_t row) {
    uint64_t bits = 0;
    for (size_t axis = 0; axis < input.width; ++axis) bits |= residuals_[axis][row];
    return bits;
  };
  // Leaving out a row saves about its k and a bit on each axis, and listing the rest costs about a bit a row.
  size_t samples = 0, zeros = 0, widths = 0;
  ForEachSample(input.row_count, [&](size_t i) {
    const int width = BitWidth(bits_of(i));
    ++samples;
    zeros += width == 0 ? 1 : 0;
    widths += width;
  });
  const size_t saved_per_row =
      input.width * std::max<size_t>(widths / std::max<size_t>(samples - zeros, 1), 2) - input.width;
  sparse_ =
      out.Flag(zeros == samples || zeros * 8 > samples * 7 || zeros * saved_per_row * 4 > samples * 5 + 16);
  if (!sparse_) return true;

  coded_rows_.resize(input.row_count);
  size_t count = 0;
  for (uint32_t row = 0; row < input.row_count; ++row) {
    coded_rows_[count] = row;
    count += bits_of(row) != 0 ? 1 : 0;
  }
  coded_rows_.resize(count);
  for (size_t axis = 0; axis < input.width; ++axis) {
    for (size_t i = 0; i < count; ++i) residuals_[axis][i] = residuals_[axis][coded_rows_[i]];
    residuals_[axis].resize(count);
  }
  out.Rows(coded_rows_, static_cast<uint32_t>(input.row_count));
  return count > 0;
}

ChannelCoder::Parameters ChannelCoder::ChooseParameters(const ChannelInput& input) const {
  struct Sample {
    uint64_t residual;
    uint64_t boost;
  };
  std::array<Sample, kMaxSampleRows * kMaxChannelWidth> storage;
  size_t count = 0, widths = 0;
  WithPrediction(input, 0, [&](const auto prediction) {
    ForEachSample(coded_count(), [&](size_t i) {
      const uint64_t boost = input.moving ? BoostOf(input, prediction, RowOf(i)) : 0;
      for (size_t axis = 0; axis < input.width; ++axis) {
        storage[count++] = {residuals_[axis][i], boost};
        widths += BitWidth(residuals_[axis][i]);
      }
    });
  });

  Parameters best;
  int best_cost = std::numeric_limits<int>::max();
  const auto improves = [&](Parameters parameters) {
    if (parameters.level < 0 || parameters.level > kMaxLevel) return false;
    int cost = CodeLength(static_cast<uint64_t>(parameters.level), kLevelK, Tail::kHeavy);
    RunFast([&] {
      const auto [tail, adaptive, level] = parameters;
      int bits = 0;
      for (const Sample& sample : std::span(storage).first(count))
        bits += CodeLength(sample.residual, adaptive ? AdaptiveK(level, sample.boost) : level, tail);
      cost += bits;
    });
    if (cost >= best_cost) return false;
    best = parameters;
    best_cost = cost;
    return true;
  };
  // From the residuals' mean width, then downhill.
  const int typical =
      std::clamp(static_cast<int>(widths / count) - (widths % count * 2 < count ? 1 : 0), 0, kMaxLevel - 1);
  improves({Tail::kLight, false, typical});
  if (input.moving) improves({Tail::kLight, true, typical + 1});
  improves({Tail::kHeavy, best.adaptive, best.level});
  const auto descend = [&](int step) {
    bool moved = false;
    while (improves({best.tail, best.adaptive, best.level + step})) moved = true;
    return moved;
  };
  if (!descend(-1)) descend(1);
  return best;
}

void ChannelCoder::FillKs(const ChannelInput& input, Parameters parameters) {
  ks_.assign(coded_count(), static_cast<uint8_t>(parameters.level));
  if (!parameters.adaptive) return;
  activities_.assign(input.row_count, 0);
  WithPrediction(input, 0, [&](const auto shared) {
    RunFast([&] {
      // Copies, which the stores cannot alias.
      const auto prediction = shared;
      uint32_t* const activities = activities_.data();
      for (size_t axis = 0; axis < input.width; ++axis) {
        const auto [newest, middle, oldest] = input.history[axis];
        for (size_t i = 0, count = input.row_count; i < count; ++i)
          activities[i] += prediction.Activity(newest[i], middle[i], oldest[i]);
      }
      for (size_t i = 0; sparse_ && i < coded_rows_.size(); ++i) activities[i] = activities[coded_rows_[i]];
      uint8_t* const ks = ks_.data();
      const int level = parameters.level;
      for (size_t i = 0, count = ks_.size(); i < count; ++i)
        ks[i] = static_cast<uint8_t>(AdaptiveK(level, prediction.Boost(activities[i])));
    });
  });
}

void ChannelCoder::ReadResiduals(const ChannelInput& input, BitReader& in) {
  sparse_ = !IsLone(input) && in.Flag();
  if (sparse_) in.Rows(coded_rows_, static_cast<uint32_t>(input.row_count));
  const size_t count = sparse_ ? coded_rows_.size() : input.row_count;
  for (size_t axis = 0; axis < input.width; ++axis) residuals_[axis].resize(count);
  if (IsLone(input)) {
    int64_t k = LoneK(input) + UnZigZag(in.AtMost(2 * uint64_t{kMaxLevel}));
    if (k < 0 || k > kMaxLevel) k = static_cast<int64_t>(in.Fail());
    for (size_t axis = 0; axis < input.width; ++axis) residuals_[axis][0] = in.Number(static_cast<int>(k));
  } else if (count > 0) {
    // A braced list is evaluated from left to right.
    const Parameters parameters{in.Flag() ? Tail::kHeavy : Tail::kLight, input.moving && in.Flag(),
                                static_cast<int>(in.AtMost(kMaxLevel, kLevelK))};
    FillKs(input, parameters);
    for (size_t axis = 0; axis < input.width; ++axis)
      in.Numbers(residuals_[axis], ks_.data(), parameters.tail);
  }
}

void ChannelCoder::Read(const ChannelInput& input, const std::array<Lane*, kMaxChannelWidth>& values,
                        BitReader& in) {
  const auto predictor = static_cast<size_t>(input.moving ? in.AtMost(kPredictors.size() - 1) : 0);
  const bool chained = input.chain_start && in.Flag();
  ReadResiduals(input, in);
  for (size_t axis = 0; axis < input.width; ++axis) {
    Lane* const own = values[axis];
    const uint64_t* const residuals = residuals_[axis].data();
    if (!sparse_) {
      ForEachPrediction(input, predictor, axis,
                        [own, residuals](size_t i, const auto& prediction, Lane guess) {
                          own[i] = prediction.Wrap(WrappingAdd(guess, UnZigZag(residuals[i])));
                        });
      continue;
    }
    ForEachPrediction(input, predictor, axis, [own](size_t i, const auto& prediction, Lane guess) {
      own[i] = prediction.Wrap(guess);
    });
    for (size_t i = 0; i < coded_rows_.size(); ++i)
      own[coded_rows_[i]] = WrapToBits(WrappingAdd(own[coded_rows_[i]], UnZigZag(residuals[i])), input.bits);
  }
  // Each value so far is its old one plus its residual.
  for (size_t axis = 0; chained && axis < input.width; ++axis) {
    Lane before = (*input.chain_start)[axis];
    for (size_t i = 0; i < input.row_count; ++i) {
      const Lane residual = WrappingSub(values[axis][i], input.history[axis][0][i]);
      before = values[axis][i] = WrapToBits(WrappingAdd(before, residual), input.bits);
    }
  }
}

}  // namespace tactus::internal
