// What a client may ask for, whatever state its session is in.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/netplay/host/host_time.h"
#include "sim/netplay/host/session.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Each error is kInvalidArgument, and names the field.
Status CheckHello(const Hello& hello);
Status CheckView(const View& view);
Status CheckInput(const Input& input, const Content& content);
// Checks its shape. The world checks its values, and only refuses it.
Result<RecordValue> ReadCommand(const PlayerCommand& command, const Game& game);

// Why this world does not take such a client, if it does not. The hash is asked for only if needed.
std::optional<Ending> RefusalOf(const Hello& hello, const Content& content,
                                FunctionRef<uint64_t()> content_hash);

PlayLimits LimitsFor(const Hello& hello, const Content& content, const Timeouts& timeouts,
                     int32_t max_rate = 0);

}  // namespace tactus::netplay
