#include "sim/math/random.h"

#include "sim/math/root.h"
#include "sim/math/wide.h"

namespace tactus {
namespace {

// SplitMix64's finaliser: a bijection that keeps 0.
uint64_t Mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

uint64_t SplitMix(uint64_t& counter) { return Mix(counter += 0x9E37'79B9'7F4A'7C15); }

}  // namespace

// The first word identifies the seed and the second then the stream, so no two pairs share a state.
Random::Random(uint64_t seed, uint64_t stream) {
  uint64_t counter = seed;
  state_[0] = SplitMix(counter);
  counter ^= Mix(stream);
  for (int word = 1; word < 4; ++word) state_[word] = SplitMix(counter);
}

std::optional<Random> Random::FromState(State state) {
  if (state == State{}) return std::nullopt;
  Random random;
  random.state_ = state;
  return random;
}

// Lemire's method: scale by multiplying, and draw again for the few values that would add bias.
uint64_t Random::Below(uint64_t n) {
  if (n <= 1) return 0;
  while (true) {
    const internal::Uint128 scaled = internal::Product(NextU64(), n);
    const uint64_t fraction = internal::Low(scaled);
    if (fraction >= n || fraction >= (0 - n) % n) return internal::High(scaled);
  }
}

int64_t Random::IntBetween(int64_t low, int64_t high) {
  if (high <= low) return low;
  const uint64_t gap = internal::Gap(low, high);
  return WrappingAdd(low, static_cast<int64_t>(gap == UINT64_MAX ? NextU64() : Below(gap + 1)));
}

bool Random::Chance(Fixed probability) {
  return static_cast<int64_t>(NextU64() >> (64 - Fixed::kFractionBits)) < probability.raw();
}

// Slices of a sphere with equal height have equal area, so the height is uniform.
Vec3 Random::Direction3() {
  const Fixed z = Between(-1, 1);
  const uint64_t radius = internal::NearestRoot(Fixed::kRawOne * Fixed::kRawOne - z.raw() * z.raw());
  return ToVec3(Rotate({Fixed::FromRaw(static_cast<int64_t>(radius)), 0}, NextAngle()), z);
}

Vec3 Random::Inside(const Box& box) {
  const Fixed x = Between(box.min.x, box.max.x);
  const Fixed y = Between(box.min.y, box.max.y);
  const Fixed z = Between(box.min.z, box.max.z);
  return {x, y, z};
}

}  // namespace tactus
