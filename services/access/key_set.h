// The text of a key file, which is a JSON Web Key Set.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/access/token_key.h"

namespace tactus {

struct KeySet {
  // Those that can verify tokens. No two have the same id and algorithm, unless they have no id.
  std::vector<TokenKey> keys;
  // Why each of the others was skipped. A reason gives the key's place, and none of its text.
  std::vector<std::string> skipped;
};

// It fails only if the text is no key set at all. As RFC 7517, section 5, asks, a key that cannot be used is
// skipped, so that one such key never holds back the withdrawal of another.
absl::StatusOr<KeySet> ParseKeySet(std::string_view text);
std::string WriteKeySet(std::span<const TokenKey> keys);

// These give the text of a changed set. They keep the keys and the members that they do not understand.

absl::StatusOr<std::string> WithKey(std::string_view text, const TokenKey& key);
// Removes every key with this id, or gives kNotFound.
absl::StatusOr<std::string> WithoutKey(std::string_view text, std::string_view id);

// The set with only those members of its keys that are known to be public. It refuses a shared secret.
absl::StatusOr<std::string> PublicPartOf(std::string_view text);

}  // namespace tactus
