// Servers with no game, which carry as many messages as ours does, of the same sizes. They are this program,
// started again with --serve.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "tests/bench/load/subject.h"

namespace tactus::bench {

// Each client gets a message of `update_bytes` in each tick.
std::unique_ptr<Subject> StartBareGrpc(size_t update_bytes);
// The same in sealed datagrams: recvmmsg, AES-GCM, and one sendmmsg for each tick of a match.
std::unique_ptr<Subject> StartUdpFloor(size_t update_bytes);

// Prints its port, and then serves for ever. `name` is the value of --serve.
[[noreturn]] void ServeBaseline(std::string_view name);

}  // namespace tactus::bench
