#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace tactus {

// Each may call all that those before it may.
enum class Role : uint8_t { kSpectator, kPlayer, kAdmin };

inline constexpr std::array<std::string_view, 3> kRoleNames = {"spectator", "player", "admin"};
inline std::string_view NameOf(Role role) { return kRoleNames[static_cast<size_t>(role)]; }
std::optional<Role> RoleNamed(std::string_view name);

// What a token says of its bearer. docs/security.md has the names and the rules.
struct Claims {
  static constexpr int64_t kDefaultMaxStreams = 8;

  Role role = Role::kSpectator;
  // A bare name. Only an admin can have none, and then has every world.
  std::string world;
  std::optional<int64_t> player;
  std::optional<int64_t> team;
  // It may be a lockstep or rollback client even if the scene does not list that mode.
  bool whole_world = false;
  std::optional<int64_t> max_streams;
  std::string subject;
  absl::Time expiry = absl::InfiniteFuture();

  friend bool operator==(const Claims&, const Claims&) = default;
};

// Whether they fit together. The error is kInvalidArgument, and names the claim.
absl::Status CheckClaims(const Claims& claims);

// Someone whose token has been verified, or anyone at a server that asks for none.
struct Caller : Claims {
  bool is_admin() const { return role == Role::kAdmin; }

  // The same for each of its tokens, and no other caller's. It has no line break. Empty without a token.
  std::string identity;
  // Stands for the key that signed its token.
  size_t key = 0;
};

}  // namespace tactus
