#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/netplay/client/client_session.h"
#include "sim/netplay/client/drawn_world.h"
#include "tactus.h"

namespace tactus::capi {

// Where a client's world comes from: a server, a save, a replay or one snapshot.
class Source {
 public:
  using News = netplay::ClientSession::News;

  virtual ~Source() = default;

  // An error ends the source, and comes from every later call.
  virtual Status Update(TimeSpan now) = 0;
  virtual Status Leave() { return {}; }
  // These two are of the last Update.
  virtual netplay::DrawnWorld drawn() const = 0;
  virtual const News& news() const = 0;
  // Those that have come since the last call.
  virtual std::vector<netplay::CommandOutcome> TakeOutcomes() { return {}; }

  // Its text lasts until the source is next used.
  virtual tactus_status status() const = 0;
  virtual tactus_stats stats() const { return {}; }
  // Fills in what it knows better than the drawn state does.
  virtual void Amend(tactus_world& /*world*/) const {}
  // The last state that has no guess in it. Null if there is none such.
  virtual const WorldState* confirmed_state() const { return nullptr; }

  // An empty `player` is the client's own.
  virtual Status SetInput(std::optional<PlayerId> /*player*/, const RecordValue& /*input*/) {
    return OnlyShows();
  }
  virtual Result<uint64_t> SendCommand(std::optional<PlayerId> /*player*/, const RecordValue& /*command*/) {
    return OnlyShows();
  }

 private:
  static Status OnlyShows() { return FailedPrecondition("a replay or a snapshot takes no input or command"); }
};

}  // namespace tactus::capi
