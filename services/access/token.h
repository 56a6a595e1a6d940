// JSON Web Tokens, both ways.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/access/caller.h"
#include "services/access/token_key.h"

namespace tactus {

inline constexpr std::string_view kDefaultAudience = "tactus";
inline constexpr size_t kMaxAccessTokenBytes = 4096;

// With no issuer, the token has no `iss`.
absl::StatusOr<std::string> SignToken(const TokenKey& key, const Claims& claims, std::string_view audience,
                                      std::string_view issuer = {});

// Safe from any thread. Every refusal is kUnauthenticated, and holds no part of the token.
class TokenVerifier {
 public:
  // With no issuer, a token can have any `iss`, or none.
  TokenVerifier(std::span<const TokenKey> keys, std::string audience, std::string issuer = {});

  // It checks at most one signature.
  absl::StatusOr<Caller> Verify(std::string_view text, absl::Time now) const;
  // Whether a caller's token is still good, though another verifier may have taken it.
  absl::Status Recheck(const Caller& caller, absl::Time now) const;

 private:
  struct Entry {
    std::string id;
    Algorithm algorithm;
    // As Caller::key.
    size_t fingerprint;
    std::function<bool(const std::string& data, const std::string& signature)> accepts;
  };

  // Either can be empty.
  absl::StatusOr<const Entry*> FindKey(std::string_view id, std::string_view algorithm) const;

  std::vector<Entry> keys_;
  std::string audience_;
  std::string issuer_;
};

}  // namespace tactus
