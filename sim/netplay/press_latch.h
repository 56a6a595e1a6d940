#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/schema/type_info.h"

namespace tactus::netplay {

// Gives a tick to a button that was pressed and let go before any tick could see it. A button is a bool field
// of the game's input, and a set of them has bit i for fields[i].
class PressLatch {
 public:
  // For each input, in order. Unless `keep` is set, it only notes which buttons are down.
  void Note(const RecordType& type, std::span<const Lane> lanes, bool keep = true) {
    uint64_t down = 0;
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const FieldInfo& field = type.fields[i];
      if (field.type.kind == TypeKind::kBool && lanes[field.first_lane] != 0) down |= uint64_t{1} << i;
    }
    if (keep) waiting_ |= down & ~down_;
    down_ = down;
  }

  // The buttons that must be down in this tick: all that were pressed since an earlier one took its own. Tick
  // 0 says that time stands still, and then a press lasts only while it is held.
  uint64_t Take(int64_t tick) {
    if (tick != tick_) taken_ = 0;
    if (tick != 0) taken_ |= waiting_;
    tick_ = tick;
    waiting_ = 0;
    return taken_;
  }

  // For presses that have become too old to act on.
  void Forget() { waiting_ = taken_ = 0; }

 private:
  uint64_t down_ = 0;
  uint64_t waiting_ = 0;
  uint64_t taken_ = 0;
  int64_t tick_ = 0;
};

// An input's lanes, with these buttons of a PressLatch down.
inline std::vector<Lane> WithButtons(const RecordType& type, std::vector<Lane> lanes, uint64_t buttons) {
  for (size_t i = 0; buttons != 0; ++i, buttons >>= 1) {
    if ((buttons & 1) != 0) lanes[type.fields[i].first_lane] = 1;
  }
  return lanes;
}

}  // namespace tactus::netplay
