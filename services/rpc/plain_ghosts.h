#pragma once

#include <string>
#include <vector>

#include "sim/netplay/host/plain_encoder.h"

namespace tactus::rpc {

// Each part is a serialised v1::Snapshot with only ghosts, and the ids of those that are gone.
std::vector<std::string> EncodePlainGhosts(const netplay::PlainChange& change);

}  // namespace tactus::rpc
