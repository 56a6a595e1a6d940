#include "services/server/check_options.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "services/access/address.h"
#include "services/base/status.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

// gRPC also takes other forms, and gives them meanings that would surprise.
absl::Status CheckAddress(std::string_view address) {
  if (HostOfAddress(address)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("an address must be HOST:PORT, not ", Quote(address)));
}

}  // namespace

absl::Status CheckOptions(const ServerOptions& options) {
  RETURN_IF_ERROR(CheckAddress(options.listen));
  if (!options.metrics.empty()) RETURN_IF_ERROR(CheckAddress(options.metrics));
  if (!options.web.listen.empty()) RETURN_IF_ERROR(CheckAddress(options.web.listen));
  if (!options.advertise.empty()) RETURN_IF_ERROR(CheckAddress(options.advertise));
  const auto& [lag, patience, interval, retention, retention_bytes, lease] = options.durability;
  if (std::min({lag, patience, interval, retention, lease}).count() < 1 || retention_bytes < 1)
    return absl::InvalidArgumentError("every setting of durability must be positive");
  if (options.worker_threads < 0)
    return absl::InvalidArgumentError("the number of threads must not be negative");
  const auto& [worlds, entities, world_entities, streams, request_bytes, step_ticks, queued_calls, saves,
               log_entries, request_ids, input_rate] = options.limits;
  if (std::min({worlds, entities, world_entities, streams, request_bytes, step_ticks, queued_calls, saves,
                log_entries, request_ids}) < 1) {
    return absl::InvalidArgumentError("every limit must be at least 1");
  }
  if (input_rate < 0 || input_rate > Limits::kMostInputRate)
    return absl::InvalidArgumentError(
        absl::StrCat("the input rate must be from 0 to ", Limits::kMostInputRate));
  if (std::min(options.timeouts.hello, options.timeouts.stall).count() < 1)
    return absl::InvalidArgumentError("every time-out must be at least 1 ms");
  return absl::OkStatus();
}

}  // namespace tactus
