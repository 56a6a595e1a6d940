// The text of a key file, which is a JSON Web Key Set.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/access/token_key.h"

namespace tactus {

// There are at most 64, and each has an id of its own.
absl::Status CheckKeySet(std::span<const TokenKey> keys);

// It leaves out keys that are for encryption. An error gives a key's place, and none of its text.
absl::StatusOr<std::vector<TokenKey>> ParseKeySet(std::string_view text);
std::string WriteKeySet(std::span<const TokenKey> keys);

}  // namespace tactus
