#include <array>

#include "services/rpc/handlers.h"
#include "services/rpc/names.h"

namespace tactus::rpc {

absl::Status GetCaller(const Call& call, const v1::GetCallerRequest&, v1::Caller& response) {
  // By Role.
  constexpr std::array kRoles = {v1::Caller::ROLE_SPECTATOR, v1::Caller::ROLE_PLAYER, v1::Caller::ROLE_ADMIN};
  const Caller& caller = *call.caller;
  response.set_role(kRoles[static_cast<size_t>(caller.role)]);
  if (!caller.world.empty()) response.set_world(NameOfWorld(caller.world));
  if (caller.player) response.set_player(*caller.player);
  if (caller.team) response.set_team(*caller.team);
  response.set_whole_world(caller.whole_world || caller.is_admin());
  response.set_subject(caller.subject);
  response.set_tokens_required(!caller.identity.empty());
  if (response.tokens_required())
    response.mutable_expire_time()->set_seconds(absl::ToUnixSeconds(caller.expiry));
  call.Finish(absl::OkStatus());
  return absl::OkStatus();
}

}  // namespace tactus::rpc
