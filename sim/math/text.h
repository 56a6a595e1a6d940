// Numbers to and from decimal text, exactly: no floats and no locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus {

// Every parser takes surrounding blanks, a sign, `.5`, `5.` and `1e-3`, in at most kMaxNumberLength
// bytes, and rounds to nearest with ties away from zero. Every error is kInvalidArgument, quotes the
// text and names the cause.
Result<Fixed> ParseFixed(std::string_view text);

// Also `1e3`, `5.0` and `0x1F`, but not `1.5`.
Result<int64_t> ParseInteger(std::string_view text);
Result<uint64_t> ParseUnsigned(std::string_view text);

// `90`, `90deg`, `1.57 rad` or `0.25turn`. Whole turns wrap away.
Result<Angle> ParseAngle(std::string_view text);

// `0.25` (seconds), `250ms` or `1m30s`, with the units h, m or min, s, ms and us.
Result<TimeSpan> ParseTimeSpan(std::string_view text);

// The fewest decimals that parse back to the same bits.
std::string ToString(Fixed value);
std::string ToString(Angle angle);    // Degrees from 0 up to 360: `22.5`.
std::string ToString(TimeSpan span);  // Seconds: `0.25s`.
std::string ToString(Vec2 v);         // `[1, 2.5]`.
std::string ToString(Vec3 v);

}  // namespace tactus
