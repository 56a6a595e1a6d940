// The client's half of finding where a desync began.
#pragma once

#include <cstdint>

#include "sim/netplay/client/rollback_world.h"
#include "sim/netplay/client/session_types.h"

namespace tactus::netplay {

DesyncNotice NoticeOf(const RollbackWorld::Mismatch& mismatch, int64_t epoch);
// Evidence that is empty or damaged gives a report with no differences.
Desync Diagnose(const RollbackWorld::Mismatch& mismatch, const DesyncEvidence& evidence,
                const Content& content);

}  // namespace tactus::netplay
