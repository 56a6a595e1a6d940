#pragma once

#include <array>
#include <cstdint>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/math/vector.h"

namespace tactus::internal {

// A quick hash of a few words, which is the same on every machine. Each step is SplitMix64's finaliser.
class Digest {
 public:
  Digest& Add(uint64_t word) {
    value_ = (value_ ^ word) + 0x9E37'79B9'7F4A'7C15;
    value_ = (value_ ^ value_ >> 30) * 0xBF58'476D'1CE4'E5B9;
    value_ = (value_ ^ value_ >> 27) * 0x94D0'49BB'1331'11EB;
    value_ ^= value_ >> 31;
    return *this;
  }
  Digest& Add(Entity entity) { return Add(entity.id()); }
  Digest& Add(Vec3 v) {
    for (const Fixed axis : {v.x, v.y, v.z}) Add(static_cast<uint64_t>(axis.raw()));
    return *this;
  }
  template <class T>
  Digest& AddRecord(const T& record) {
    std::array<Lane, Codec<T>::kLanes> lanes;
    Codec<T>::Pack(record, lanes.data());
    for (const Lane lane : lanes) Add(static_cast<uint64_t>(lane));
    return *this;
  }

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

}  // namespace tactus::internal
