#include "services/access/caller.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tactus {
namespace {

constexpr size_t kMaxWorldBytes = 63;
constexpr size_t kMaxSubjectBytes = 255;
constexpr int64_t kMostStreams = 1'000'000;

bool IsWorldName(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; };
  return name.size() <= kMaxWorldBytes && std::ranges::all_of(name, allowed);
}

const char* FaultOf(const Claims& claims) {
  if (!IsWorldName(claims.world))
    return "world must be a bare name: 1 to 63 lower-case letters, digits and hyphens";
  if (claims.world.empty() && claims.role != Role::kAdmin) return "a player or a spectator needs a world";
  if (claims.role == Role::kPlayer && !claims.player) return "the role player needs a player";
  if (claims.role != Role::kPlayer && (claims.player || claims.team))
    return "only the role player can have a player or a team";
  if (claims.player.value_or(0) < 0) return "player must not be negative";
  if (claims.team.value_or(0) < 0) return "team must not be negative";
  if (claims.max_streams && claims.role == Role::kAdmin) return "an admin has no max_streams";
  if (const int64_t streams = claims.max_streams.value_or(1); streams < 1 || streams > kMostStreams)
    return "max_streams must be from 1 to 1000000";
  if (claims.subject.size() > kMaxSubjectBytes || std::ranges::any_of(claims.subject, absl::ascii_iscntrl))
    return "sub can have at most 255 bytes, and no control character";
  return nullptr;
}

}  // namespace

std::optional<Role> RoleNamed(std::string_view name) {
  const auto found = std::ranges::find(kRoleNames, name);
  if (found == kRoleNames.end()) return std::nullopt;
  return static_cast<Role>(found - kRoleNames.begin());
}

absl::Status CheckClaims(const Claims& claims) {
  const char* const fault = FaultOf(claims);
  return fault == nullptr ? absl::OkStatus() : absl::InvalidArgumentError(fault);
}

}  // namespace tactus
