// Snapshots as ordinary protobuf messages. Serialised messages merge when they are joined, so each one
// that goes out is a viewer's own few bytes followed by bytes that viewers share.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "services/host/viewer.h"
#include "sim/ecs/world_state.h"

namespace tactus::rpc {

// A part is closed once it passes this size. Clients take 4 MiB by default.
inline constexpr size_t kPartBytes = size_t{512} << 10;

// A GhostEncoder. Each part is a serialised v1::Snapshot.
EncodedGhosts EncodePlainGhosts(const WorldState* baseline, const WorldState& state);

// One serialised v1::Snapshot for each message to send, with the header and the events. The first ones
// each go before the part of snapshot.ghosts with the same index.
std::vector<std::string> EncodePlainHeads(const Snapshot& snapshot);

}  // namespace tactus::rpc
