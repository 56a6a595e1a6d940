#include "sim/ghosts/codec/channel_coder.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/check.h"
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
    return fn(LanePrediction<false>(64, input.ratios, kPredictors[predictor], input.width));
  return fn(LanePrediction<true>(input.bits, input.ratios, kPredictors[predictor], input.width));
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
size_t ChoosePredictor(std::span<const LaneSteps> samples, TickRatios ratios) {
  std::array<int, kPredictors.size()> costs;
  RunFast([&] {
    // With every predictor in one pass, their weights are constants.
    const auto add_up = [&]<size_t... kIndexes>(std::index_sequence<kIndexes...>) {
      std::array<int, kPredictors.size()> sums{CodeLength(kIndexes, 0, Tail::kHeavy)...};
      for (const LaneSteps& steps : samples) {
        const uint64_t newer = static_cast<uint64_t>(steps.newer) * static_cast<uint64_t>(ratios.newer);
        const uint64_t older = static_cast<uint64_t>(steps.older) * static_cast<uint64_t>(ratios.older);
        if ((newer | older) == 0) continue;  // All predict the same.
        ((sums[kIndexes] +=
          BitWidth(ZigZag(WrappingSub(steps.actual, ScaledTrend(kPredictors[kIndexes], newer, older))))),
         ...);
      }
      return sums;
    };
    costs = add_up(std::make_index_sequence<kPredictors.size()>());
  });
  return static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
}

size_t ChoosePredictor(const ChannelInput& input, const Values& values) {
  std::array<LaneSteps, kMaxSampleRows * kMaxChannelWidth> samples;
  size_t count = 0;
  for (size_t axis = 0; axis < input.width; ++axis) {
    const auto [newest, middle, oldest] = input.history[axis];
    const auto step = [&](Lane to, Lane from) { return WrapToBits(WrappingSub(to, from), input.bits); };
    ForEachSample(input.row_count, [&](size_t i) {
      samples[count++] = {step(values[axis][i], newest[i]), step(newest[i], middle[i]),
                          step(middle[i], oldest[i])};
    });
  }
  return ChoosePredictor(std::span(samples).first(count), input.ratios);
}

// A residual, and the boost of its row.
struct ResidualSample {
  uint64_t residual;
  uint64_t boost;
};

int KOf(ResidualCode code, uint64_t boost) {
  return code.adaptive ? AdaptiveK(code.level, boost) : code.level;
}

ResidualCode BestCode(std::span<const ResidualSample> samples, bool moving) {
  ResidualCode best;
  int best_cost = std::numeric_limits<int>::max();
  const auto improves = [&](ResidualCode code) {
    if (code.level < 0 || code.level > kMaxLevel) return false;
    int cost = 0;
    RunFast([&cost, samples, code] {
      int bits = CodeLength(static_cast<uint64_t>(code.level), kLevelK, Tail::kHeavy);
      for (const ResidualSample& sample : samples)
        bits += CodeLength(sample.residual, KOf(code, sample.boost), code.tail);
      cost = bits;
    });
    if (cost >= best_cost) return false;
    best = code;
    best_cost = cost;
    return true;
  };
  // From the residuals' mean width, then downhill.
  const size_t count = samples.size();
  size_t widths = 0;
  for (const ResidualSample& sample : samples) widths += BitWidth(sample.residual);
  const int typical =
      std::clamp(static_cast<int>(widths / count) - (widths % count * 2 < count ? 1 : 0), 0, kMaxLevel - 1);
  improves({Tail::kLight, false, typical});
  if (moving) improves({Tail::kLight, true, typical + 1});
  improves({Tail::kHeavy, best.adaptive, best.level});
  const auto descend = [&](int step) {
    bool moved = false;
    while (improves({best.tail, best.adaptive, best.level + step})) moved = true;
    return moved;
  };
  if (!descend(-1)) descend(1);
  return best;
}

void WriteCode(ResidualCode code, bool moving, BitWriter& out) {
  out.Flag(code.tail == Tail::kHeavy);
  if (moving) out.Flag(code.adaptive);
  out.Number(static_cast<uint64_t>(code.level), kLevelK);
}

// Decides from a sample of the rows whether to leave out those that have no residual.
class SparseVote {
 public:
  // Takes the bitwise or of a row's residuals.
  void Add(uint64_t bits) {
    ++samples_;
    zeros_ += bits == 0 ? 1 : 0;
    widths_ += BitWidth(bits);
  }
  // Leaving out a row saves about its k and a bit on each axis, and listing the rest costs about a bit a row.
  bool IsSparse(size_t width) const {
    if (zeros_ == samples_ || zeros_ * 8 > samples_ * 7) return true;
    const size_t saved_per_row = width * std::max<size_t>(widths_ / (samples_ - zeros_), 2) - width;
    return zeros_ * saved_per_row * 4 > samples_ * 5 + 16;
  }

 private:
  size_t samples_ = 0;
  size_t zeros_ = 0;
  size_t widths_ = 0;
};

// One moving row cannot repay the parameters of a group, so it has only a k, coded against this one.
bool IsLone(const ChannelInput& input) { return input.moving && input.row_count == 1; }
int LoneK(uint64_t boost) { return BitWidth(boost >> 1); }

// `axes` has the row's residual on each.
void WriteLoneRow(std::span<const ResidualSample> axes, BitWriter& out) {
  const int expected = LoneK(axes[0].boost);
  int best = 0;
  RunFast([&] {
    uint64_t all_bits = 0;
    for (const ResidualSample& axis : axes) all_bits |= axis.residual;
    const int fitted = std::clamp(BitWidth(all_bits) - 1, 0, kMaxLevel);
    int best_cost = std::numeric_limits<int>::max();
    for (const int k : {expected, std::max(expected - 1, 0), expected + 1, fitted}) {
      int cost = CodeLength(ZigZag(k - expected), 0, Tail::kHeavy);
      for (const ResidualSample& axis : axes) cost += CodeLength(axis.residual, k, Tail::kHeavy);
      if (cost < best_cost) best = k, best_cost = cost;
    }
  });
  out.Number(ZigZag(best - expected));
  for (const ResidualSample& axis : axes) out.Number(axis.residual, best);
}

// `samples` has all the residuals, by row and then axis. It is overwritten.
void WriteFewResiduals(std::span<ResidualSample> samples, size_t width, bool moving, BitWriter& out) {
  std::array<uint32_t, kMaxFewRows> coded_rows;
  size_t coded = 0;
  uint32_t rows = 0;
  SparseVote vote;
  for (size_t at = 0; at < samples.size(); at += width, ++rows) {
    uint64_t bits = 0;
    for (const ResidualSample& axis : samples.subspan(at, width)) bits |= axis.residual;
    vote.Add(bits);
    if (bits != 0) coded_rows[coded++] = rows;
  }
  if (out.Flag(vote.IsSparse(width))) {
    out.Rows(std::span(coded_rows).first(coded), rows);
    if (coded == 0) return;
    for (size_t i = 0; i < coded; ++i) {
      for (size_t axis = 0; axis < width; ++axis)
        samples[i * width + axis] = samples[coded_rows[i] * width + axis];
    }
    samples = samples.first(coded * width);
  }
  const ResidualCode code = BestCode(samples, moving);
  WriteCode(code, moving, out);
  for (size_t axis = 0; axis < width; ++axis) {
    for (size_t at = axis; at < samples.size(); at += width)
      out.Number(samples[at].residual, KOf(code, samples[at].boost), code.tail);
  }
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
                     model.ratios()};
  for (uint32_t axis = 0; axis < channel.width; ++axis)
    input.history[axis] = model.HistoryOf(group, channel.first_column + axis, axis);
  if (group != RowGroup::kNew) return input;
  input.chain_start.emplace();
  for (uint32_t axis = 0; axis < channel.width; ++axis)
    (*input.chain_start)[axis] = model.ChainStart(channel.first_column + axis);
  return input;
}

void WriteFewRows(const SectionModel& model, const GhostLayout& layout, GhostLayout::Channel channel,
                  RowGroup group, BitWriter& out) {
  const size_t rows = model.rows(group).size();
  const size_t width = channel.width;
  const bool moving = group == RowGroup::kMoving;
  // By axis, then row.
  std::array<LaneSteps, kMaxFewRows * kMaxChannelWidth> steps;
  for (uint32_t axis = 0; axis < width; ++axis)
    model.StepsOf(group, channel.first_column + axis, &steps[axis * rows]);
  const size_t predictor = moving ? ChoosePredictor(std::span(steps).first(rows * width), model.ratios()) : 0;
  if (moving) out.Number(predictor);

  const LanePrediction<true> prediction(layout.columns()[channel.first_column].quantizer.bits(),
                                        model.ratios(), kPredictors[predictor], width);
  std::array<ResidualSample, kMaxFewRows * kMaxChannelWidth> storage;
  const std::span<ResidualSample> samples = std::span(storage).first(rows * width);
  for (size_t row = 0; row < rows; ++row) {
    uint64_t activity = 0;
    for (size_t at = row; at < samples.size(); at += rows)
      activity += prediction.Activity(steps[at].newer, steps[at].older);
    for (size_t axis = 0; axis < width; ++axis) {
      const auto [actual, newer, older] = steps[axis * rows + row];
      samples[row * width + axis] = {ZigZag(prediction.Step(actual, prediction.Trend(newer, older))),
                                     prediction.Boost(activity)};
    }
  }
  moving&& rows == 1 ? WriteLoneRow(samples, out) : WriteFewResiduals(samples, width, moving, out);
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
  TACTUS_CHECK(!IsLone(input), "WriteFewRows writes a lone row");
  if (!WriteSparseRows(input, out)) return;
  const ResidualCode code = ChooseCode(input);
  WriteCode(code, input.moving, out);
  FillKs(input, code);
  for (size_t axis = 0; axis < input.width; ++axis) out.Numbers(residuals_[axis], ks_.data(), code.tail);
}

bool ChannelCoder::WriteSparseRows(const ChannelInput& input, BitWriter& out) {
  const auto bits_of = [&](size_t row) {
    uint64_t bits = 0;
    for (size_t axis = 0; axis < input.width; ++axis) bits |= residuals_[axis][row];
    return bits;
  };
  SparseVote vote;
  ForEachSample(input.row_count, [&](size_t i) { vote.Add(bits_of(i)); });
  sparse_ = out.Flag(vote.IsSparse(input.width));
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

ResidualCode ChannelCoder::ChooseCode(const ChannelInput& input) const {
  std::array<ResidualSample, kMaxSampleRows * kMaxChannelWidth> samples;
  size_t count = 0;
  WithPrediction(input, 0, [&](const auto prediction) {
    ForEachSample(coded_count(), [&](size_t i) {
      const uint64_t boost = input.moving ? BoostOf(input, prediction, RowOf(i)) : 0;
      for (size_t axis = 0; axis < input.width; ++axis) samples[count++] = {residuals_[axis][i], boost};
    });
  });
  return BestCode(std::span(samples).first(count), input.moving);
}

void ChannelCoder::FillKs(const ChannelInput& input, ResidualCode code) {
  ks_.assign(coded_count(), static_cast<uint8_t>(code.level));
  if (!code.adaptive) return;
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
      const int level = code.level;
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
    const uint64_t boost =
        WithPrediction(input, 0, [&](const auto prediction) { return BoostOf(input, prediction, 0); });
    int64_t k = LoneK(boost) + UnZigZag(in.AtMost(2 * uint64_t{kMaxLevel}));
    if (k < 0 || k > kMaxLevel) k = static_cast<int64_t>(in.Fail());
    for (size_t axis = 0; axis < input.width; ++axis) residuals_[axis][0] = in.Number(static_cast<int>(k));
  } else if (count > 0) {
    // A braced list is evaluated from left to right.
    const ResidualCode code{in.Flag() ? Tail::kHeavy : Tail::kLight, input.moving && in.Flag(),
                            static_cast<int>(in.AtMost(kMaxLevel, kLevelK))};
    FillKs(input, code);
    for (size_t axis = 0; axis < input.width; ++axis) in.Numbers(residuals_[axis], ks_.data(), code.tail);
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
