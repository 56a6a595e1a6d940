// Keeps the deadline fields of a record's lanes in step with the world's clock.
#pragma once

#include <span>

#include "sim/ecs/schema/type_info.h"
#include "sim/math/time_span.h"

namespace tactus::internal {

// In each function, `lanes` holds any number of whole records.

// Turns a prototype's delays into moments. An unset deadline stays zero, for ArmDeadlines.
void StartDelays(const RecordType& type, std::span<Lane> lanes, TimeSpan now);

// Sets each deadline that is zero to now, plus its interval if it has one.
void ArmDeadlines(const RecordType& type, std::span<Lane> lanes, TimeSpan now);

// Zeroes each deadline whose interval an edit has changed from `before`, so that ArmDeadlines starts it
// again. It leaves a deadline that the edit changed too, and one that is "never".
void DisarmOutdatedDeadlines(const RecordType& type, std::span<Lane> lanes, std::span<const Lane> before);

void ShiftDeadlines(const RecordType& type, std::span<Lane> lanes, TimeSpan shift);

}  // namespace tactus::internal
