// What each caller may ask for. Whatever is not allowed here is refused, with kPermissionDenied. No answer
// depends on what the server has.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "services/access/caller.h"
#include "services/store/records.h"
#include "sim/netplay/messages.h"

namespace tactus::rpc {

// `method` is as in "GetWorld".
absl::Status CheckMethod(const Caller& caller, std::string_view method);
// That, and the worlds and the player that the request names.
absl::Status CheckRequest(const Caller& caller, std::string_view method,
                          const google::protobuf::Message& request);
// For either stream. A player's own number and team are filled in.
absl::Status FitHello(const Caller& caller, netplay::Hello& hello);

// A token names a world only by its id, which a later world can take. So the saves of deleted worlds are only
// for an admin of every world.
inline SaveScope SaveScopeOf(const Caller& caller) {
  return caller.world.empty() ? SaveScope::kAll : SaveScope::kOwn;
}

}  // namespace tactus::rpc
