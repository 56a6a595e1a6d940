// One key as a JSON Web Key: RFC 7517, with the members of RFC 7518 and RFC 8037.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "services/access/token_key.h"

namespace tactus {

// Its members that are text.
using Jwk = std::map<std::string, std::string, std::less<>>;

absl::StatusOr<TokenKey> ReadJwk(const Jwk& jwk);
Jwk WriteJwk(const TokenKey& key);

}  // namespace tactus
