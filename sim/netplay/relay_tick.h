#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/ecs/schema/entity.h"

namespace tactus::netplay {

struct RelayInput {
  static constexpr size_t kMaxBytes = 1024;

  PlayerId player = 0;
  // Empty before the player's first, and while the player is away.
  std::string data;
  // The player's own did not come in time, and this is its last one again.
  bool substituted = false;

  friend bool operator==(const RelayInput&, const RelayInput&) = default;
};

// One tick of a relay world.
struct RelayTick {
  int64_t tick = 0;
  // One for each player who has a seat, in order of player. So this is also how joins and leaves show.
  std::vector<RelayInput> inputs;

  // As Frame::payload.
  std::string Encode() const {
    std::string bytes;
    ByteWriter out(bytes);
    for (const RelayInput& input : inputs) {
      out.Signed(input.player);
      out.Unsigned(input.substituted ? 1 : 0);
      out.Text(input.data);
    }
    return bytes;
  }
  // It stops at any damage.
  static RelayTick Decode(int64_t tick, std::string_view bytes) {
    RelayTick decoded{tick};
    for (ByteReader in(bytes); !in.rest().empty();) {
      RelayInput input{.player = in.Signed()};
      input.substituted = in.AtMost(1) == 1;
      input.data = in.Text();
      if (in.ok()) decoded.inputs.push_back(std::move(input));
    }
    return decoded;
  }

  friend bool operator==(const RelayTick&, const RelayTick&) = default;
};

}  // namespace tactus::netplay
