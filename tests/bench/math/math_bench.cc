// Times sim/math beside libm's doubles on the same inputs. An iteration is one call, so the time
// column is the time per call. `worst_error` is in last places of Fixed, or of Angle for Atan2.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "sim/math/random.h"
#include "sim/math/vector.h"

namespace tactus {
namespace {

// Too many for a branch predictor to learn, and few enough for the second-level cache.
constexpr int kTimedInputs = 1 << 14;
constexpr int kCheckedInputs = 1 << 19;
constexpr long double kRadiansPerUnit = 2 * std::numbers::pi_v<long double> / Angle::kUnitsPerTurn;

template <class Float>
using Pair = std::array<Float, 2>;

// Either sign, with sizes spread evenly from 2^-8 to 2^(kBits - 16) units.
template <int kBits>
Vec2 AnyVector(Random& random) {
  const Fixed limit = Fixed::FromRaw(INT64_MAX >> (63 - random.IntBetween(8, kBits)));
  return random.Inside({{-limit, -limit, 0}, {limit, limit, 0}}).xy();
}
constexpr auto kOrdinary = AnyVector<28>;  // Up to 4,096 units.
constexpr auto kWholeRange = AnyVector<63>;

Fixed AnyPositive(Random& random) { return Abs(kWholeRange(random).x); }
Angle AnyAngle(Random& random) { return random.NextAngle(); }

template <class Float>
Float ToFloat(Fixed x) {
  return static_cast<Float>(x.raw()) / Fixed::kRawOne;
}
template <class Float>
Float ToFloat(Angle angle) {
  return static_cast<Float>(angle.raw() * kRadiansPerUnit);
}
template <class Float>
Pair<Float> ToFloat(Vec2 v) {
  return {ToFloat<Float>(v.x), ToFloat<Float>(v.y)};
}

// Inputs with no true answer, such as x / 0, count as no error.
long double Error(Fixed result, long double exact) {
  return std::isfinite(exact) ? std::abs(result.raw() - exact * Fixed::kRawOne) : 0;
}
long double Error(Angle result, long double exact) {
  return std::abs(std::remainder(result.raw() - exact / kRadiansPerUnit, Angle::kUnitsPerTurn));
}
long double Error(Vec2 result, Pair<long double> exact) {
  return std::max(Error(result.x, exact[0]), Error(result.y, exact[1]));
}

void Time(benchmark::State& state, auto draw, auto function) {
  Random random;
  std::vector<decltype(draw(random))> inputs(kTimedInputs);
  for (auto& input : inputs) input = draw(random);
  while (state.KeepRunningBatch(kTimedInputs)) {
    for (const auto& input : inputs) {
      auto result = function(input);
      benchmark::DoNotOptimize(result);
    }
  }
}

// `floating` is the baseline when given doubles, and the reference when given long doubles.
void Compare(const std::string& name, auto draw, auto fixed, auto floating) {
  benchmark::RegisterBenchmark(name + "/fixed", [=, worst = -1.0L](benchmark::State& state) mutable {
    Time(state, draw, fixed);
    if (worst < 0) {
      Random random;
      for (int i = 0; i < kCheckedInputs; ++i) {
        const auto input = draw(random);
        worst = std::max(worst, Error(fixed(input), floating(ToFloat<long double>(input))));
      }
    }
    state.counters["worst_error"] = static_cast<double>(worst);
  });
  benchmark::RegisterBenchmark(name + "/double", [=](benchmark::State& state) {
    Time(state, [=](Random& random) { return ToFloat<double>(draw(random)); }, floating);
  });
}

void RegisterAll() {
  Compare("Sqrt", AnyPositive, [](Fixed x) { return Sqrt(x); }, [](auto x) { return std::sqrt(x); });
  Compare("Sin", AnyAngle, [](Angle x) { return Sin(x); }, [](auto x) { return std::sin(x); });

  const auto heading = [](Vec2 v) { return Atan2(v.y, v.x); };
  const auto float_heading = [](auto v) { return std::atan2(v[1], v[0]); };
  Compare("Atan2", kOrdinary, heading, float_heading);
  Compare("Atan2WholeRange", kWholeRange, heading, float_heading);

  Compare("Multiply", kOrdinary, [](Vec2 v) { return v.x * v.y; }, [](auto v) { return v[0] * v[1]; });
  Compare("Divide", kOrdinary, [](Vec2 v) { return v.x / v.y; }, [](auto v) { return v[0] / v[1]; });

  const auto length = [](auto v) { return std::sqrt(v[0] * v[0] + v[1] * v[1]); };
  Compare("Length", kOrdinary, [](Vec2 v) { return Length(v); }, length);

  const auto normalize = [](Vec2 v) { return Normalize(v); };
  const auto float_normalize = [=](auto v) { return decltype(v){v[0] / length(v), v[1] / length(v)}; };
  Compare("Normalize", kOrdinary, normalize, float_normalize);
  Compare("NormalizeWholeRange", kWholeRange, normalize, float_normalize);
}

}  // namespace
}  // namespace tactus

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  tactus::RegisterAll();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
