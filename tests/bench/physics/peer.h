// Runs an engine in another process, which lets it have its own compiler or language.
//
// The peer first prints `ready`. It then answers each line of its standard input with one line of numbers,
// and exits when that input ends. The requests are the methods of TimedEngine:
//
//   build GRAVITY DENSITY FRICTION COUNT BODY...   an empty line
//   step COUNT                                     the time of each step
//   poses                                          X Y ANGLE of each body
//   save                                           the state's size
//   rollback                                       its time
//
// A BODY is DYNAMIC SHAPE X Y ANGLE HALF_WIDTH HALF_HEIGHT RADIUS COUNT, and then X Y of each vertex.
#pragma once

#include <memory>
#include <string>

#include "tests/bench/physics/timed_engine.h"

namespace tactus::bench {

// Runs `command` in a shell. Returns null if it does not become ready; it says why on our standard error.
// Any later failure ends the program.
std::unique_ptr<TimedEngine> StartPeer(const std::string& command);

// The whole main function of a peer in C++.
void ServePeer(std::unique_ptr<Engine> engine);

}  // namespace tactus::bench
