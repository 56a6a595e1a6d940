// The payload of a token.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "nlohmann/json_fwd.hpp"
#include "services/access/caller.h"

namespace tactus {

// It checks all but whether they have expired. Claims that it does not know are left alone. An empty
// issuer is neither checked nor written.
absl::StatusOr<Claims> ReadClaims(std::string_view text, std::string_view audience, std::string_view issuer,
                                  absl::Time now);
nlohmann::json WriteClaims(const Claims& claims, std::string_view audience, std::string_view issuer);

}  // namespace tactus
