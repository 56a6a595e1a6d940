// The vector form of lanes.h, and then TACTUS_KERNELS on it. Highway includes it once for each instruction
// set.
#include "hwy/highway.h"

// These have no signed product of 64 bits.
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SSE2 || HWY_TARGET == HWY_SSSE3
namespace tactus::collision::HWY_NAMESPACE {
using namespace plain;  // NOLINT(google-build-using-namespace)
}  // namespace tactus::collision::HWY_NAMESPACE
#else
HWY_BEFORE_NAMESPACE();
namespace tactus::collision::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<int32_t, kMaxLanes>;
using WideTag = hn::RepartitionToWide<Tag>;
using FloatTag = hn::RebindToFloat<Tag>;

inline constexpr size_t kLanes = hn::MaxLanes(Tag());

struct Narrow {
  hn::Vec<Tag> value;
};
struct Wide {
  hn::Vec<WideTag> even, odd;
};
using Mask = hn::Mask<Tag>;
struct Fields {
  Narrow first, second, third, fourth;
};

HWY_INLINE Narrow Splat(int32_t value) { return {hn::Set(Tag(), value)}; }
HWY_INLINE Narrow Load(const int32_t* from) { return {hn::LoadU(Tag(), from)}; }
HWY_INLINE void Store(Narrow a, int32_t* to) { hn::StoreU(a.value, Tag(), to); }

// These two move the structs of every fourth lane, from `lane` on: one for each 16 bytes of a vector. With a
// transposition, that is several times as fast as the processor's own gather and scatter.
template <class Part, class At>
HWY_INLINE hn::Vec<Part> LoadBlocks(Part part, const At& at, size_t lane) {
  if constexpr (hn::MaxLanes(Part()) == 4) {
    return hn::LoadU(part, reinterpret_cast<const int32_t*>(at(lane)));
  } else {
    const hn::Half<Part> half;
    return hn::Combine(part, LoadBlocks(half, at, lane + hn::MaxLanes(half)), LoadBlocks(half, at, lane));
  }
}
template <class Part, class At>
HWY_INLINE void StoreBlocks(Part part, hn::Vec<Part> blocks, const At& at, size_t lane) {
  if constexpr (hn::MaxLanes(Part()) == 4) {
    hn::StoreU(blocks, part, reinterpret_cast<int32_t*>(at(lane)));
  } else {
    const hn::Half<Part> half;
    StoreBlocks(half, hn::LowerHalf(half, blocks), at, lane);
    StoreBlocks(half, hn::UpperHalf(half, blocks), at, lane + hn::MaxLanes(half));
  }
}

// Within each 16 bytes.
HWY_INLINE Fields Transposed(const Fields& in) {
  const Tag tag;
  const WideTag wide;
  const auto low12 = hn::BitCast(wide, hn::InterleaveLower(tag, in.first.value, in.second.value));
  const auto low34 = hn::BitCast(wide, hn::InterleaveLower(tag, in.third.value, in.fourth.value));
  const auto high12 = hn::BitCast(wide, hn::InterleaveUpper(tag, in.first.value, in.second.value));
  const auto high34 = hn::BitCast(wide, hn::InterleaveUpper(tag, in.third.value, in.fourth.value));
  return {{hn::BitCast(tag, hn::InterleaveLower(wide, low12, low34))},
          {hn::BitCast(tag, hn::InterleaveUpper(wide, low12, low34))},
          {hn::BitCast(tag, hn::InterleaveLower(wide, high12, high34))},
          {hn::BitCast(tag, hn::InterleaveUpper(wide, high12, high34))}};
}

template <class At>
HWY_INLINE Fields Gather(At at) {
  const Tag tag;
  return Transposed({{LoadBlocks(tag, at, 0)},
                     {LoadBlocks(tag, at, 1)},
                     {LoadBlocks(tag, at, 2)},
                     {LoadBlocks(tag, at, 3)}});
}
template <class At>
HWY_INLINE void Scatter(const Fields& fields, At at) {
  const Fields blocks = Transposed(fields);
  StoreBlocks(Tag(), blocks.first.value, at, 0);
  StoreBlocks(Tag(), blocks.second.value, at, 1);
  StoreBlocks(Tag(), blocks.third.value, at, 2);
  StoreBlocks(Tag(), blocks.fourth.value, at, 3);
}

HWY_INLINE Narrow operator+(Narrow a, Narrow b) { return {hn::Add(a.value, b.value)}; }
HWY_INLINE Narrow operator-(Narrow a, Narrow b) { return {hn::Sub(a.value, b.value)}; }
HWY_INLINE Narrow operator-(Narrow a) { return {hn::Neg(a.value)}; }
HWY_INLINE Wide operator*(Narrow a, Narrow b) {
  return {hn::MulEven(a.value, b.value), hn::MulEven(hn::DupOdd(a.value), hn::DupOdd(b.value))};
}
HWY_INLINE Wide operator+(Wide a, Wide b) { return {hn::Add(a.even, b.even), hn::Add(a.odd, b.odd)}; }
HWY_INLINE Wide operator-(Wide a, Wide b) { return {hn::Sub(a.even, b.even), hn::Sub(a.odd, b.odd)}; }

HWY_INLINE Mask operator<(Narrow a, Narrow b) { return hn::Lt(a.value, b.value); }
HWY_INLINE Mask Both(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Narrow Select(Mask mask, Narrow yes, Narrow no) {
  return {hn::IfThenElse(mask, yes.value, no.value)};
}
HWY_INLINE Narrow Min(Narrow a, Narrow b) { return {hn::Min(a.value, b.value)}; }
HWY_INLINE Narrow Max(Narrow a, Narrow b) { return {hn::Max(a.value, b.value)}; }
HWY_INLINE Narrow Abs(Narrow a) { return {hn::Abs(a.value)}; }

template <int kBits>
HWY_INLINE Narrow ShiftUp(Narrow a) {
  return {hn::ShiftLeft<kBits>(a.value)};
}
template <int kBits>
HWY_INLINE Narrow Round(Wide a) {
  const hn::RebindToUnsigned<WideTag> bits;
  const auto half = hn::Set(WideTag(), int64_t{1} << (kBits - 1));
  const auto even = hn::ShiftRight<kBits>(hn::BitCast(bits, hn::Add(a.even, half)));
  const auto odd = hn::ShiftLeft<32 - kBits>(hn::Add(a.odd, half));
  return {hn::OddEven(hn::BitCast(Tag(), odd), hn::BitCast(Tag(), even))};
}

// The hardware's quotient and root are only guesses, of the result or one more. The sign of the remainder,
// which is exact, settles which.
HWY_INLINE Narrow Quotient(Narrow a, Narrow b) {
  const FloatTag floats;
  const auto dividend = hn::Mul(hn::ConvertTo(floats, a.value), hn::Set(floats, 1 << 20));
  const auto guess = hn::ConvertTo(Tag(), hn::Round(hn::Div(dividend, hn::ConvertTo(floats, b.value))));
  return {hn::Add(guess, hn::BroadcastSignBit(hn::NegMulAdd(guess, b.value, hn::ShiftLeft<20>(a.value))))};
}
HWY_INLINE Narrow Hypot(Narrow x, Narrow y) {
  const auto across = hn::ConvertTo(FloatTag(), x.value);
  const auto up = hn::ConvertTo(FloatTag(), y.value);
  const auto guess = hn::ConvertTo(Tag(), hn::Round(hn::Sqrt(hn::MulAdd(across, across, hn::Mul(up, up)))));
  const auto square = hn::MulAdd(x.value, x.value, hn::Mul(y.value, y.value));
  return {hn::Add(guess, hn::BroadcastSignBit(hn::NegMulAdd(guess, guess, square)))};
}

#include "sim/collision/lane_vectors-inl.h"
#include TACTUS_KERNELS

}  // namespace tactus::collision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
