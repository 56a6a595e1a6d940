// The vector form of NormalizePlain. Highway includes it once for each instruction set.
#include "hwy/highway.h"
#include "sim/systems/steering/directions.h"

HWY_BEFORE_NAMESPACE();
namespace tactus::internal::HWY_NAMESPACE {

// The hardware's root and quotient are only guesses, within 1, which integer arithmetic corrects.
inline void NormalizeLanes(Directions& directions, int dimensions, size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<int32_t, 8> tag;
  const hn::RebindToFloat<decltype(tag)> floats;
  const auto zero = hn::Zero(tag);
  const auto one = hn::Set(tag, 1);
  const auto dividend = hn::Set(tag, 1 << 29);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    auto x = hn::Load(tag, &directions.axes[0][i]);
    auto y = hn::Load(tag, &directions.axes[1][i]);
    auto z = dimensions == 3 ? hn::Load(tag, &directions.axes[2][i]) : zero;
    const auto shift =
        hn::Sub(hn::LeadingZeroCount(hn::Or(hn::Or3(hn::Abs(x), hn::Abs(y), hn::Abs(z)), one)), one);
    // WebAssembly cannot shift each lane by its own amount, so one emulated shift serves all three.
    const auto scale = hn::Shl(one, shift);
    x = hn::ShiftRight<17>(hn::Mul(x, scale));
    y = hn::ShiftRight<17>(hn::Mul(y, scale));
    z = hn::ShiftRight<17>(hn::Mul(z, scale));
    const auto squared = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));

    // A true mask adds -1.
    auto root = hn::ConvertTo(tag, hn::Sqrt(hn::ConvertTo(floats, squared)));
    const auto excess = hn::NegMulAdd(root, root, squared);
    root = hn::Sub(hn::Add(root, hn::BroadcastSignBit(excess)),
                   hn::VecFromMask(tag, hn::Gt(excess, hn::Add(root, root))));
    const auto divisor = hn::Add(root, one);
    auto inverse =
        hn::ConvertTo(tag, hn::Div(hn::ConvertTo(floats, dividend), hn::ConvertTo(floats, divisor)));
    const auto remainder = hn::NegMulAdd(inverse, divisor, dividend);
    inverse = hn::Sub(hn::Add(inverse, hn::BroadcastSignBit(remainder)),
                      hn::VecFromMask(tag, hn::Gt(remainder, root)));

    const auto half = hn::Set(tag, 1 << 13);
    hn::Store(hn::ShiftRight<14>(hn::MulAdd(x, inverse, half)), tag, &directions.axes[0][i]);
    hn::Store(hn::ShiftRight<14>(hn::MulAdd(y, inverse, half)), tag, &directions.axes[1][i]);
    hn::Store(hn::ShiftRight<14>(hn::MulAdd(z, inverse, half)), tag, &directions.axes[2][i]);
    hn::Store(hn::Shr(hn::ShiftLeft<16>(root), shift), tag, &directions.half_lengths[i]);
  }
}

}  // namespace tactus::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
