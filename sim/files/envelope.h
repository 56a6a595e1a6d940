// What is around each of the journal's blobs: a format number, compression and a checksum.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/base/status.h"

namespace tactus {

std::string WrapInEnvelope(std::string_view content, bool compress);
// Damage, or content past `max_bytes`, gives kDataLoss. A newer format gives kFailedPrecondition.
Result<std::string> OpenEnvelope(std::string_view envelope, size_t max_bytes);

}  // namespace tactus
