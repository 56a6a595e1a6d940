// What a client may ask for, whatever state its session is in.
#pragma once

#include <cstdint>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Each error is kInvalidArgument, and names the field.
Status CheckHello(const Hello& hello);
Status CheckView(const View& view);
Status CheckInput(const Input& input, const Content& content);

PlayLimits LimitsFor(const Hello& hello, const WorldSettings& settings, int32_t stall_timeout_ms);

}  // namespace tactus::netplay
