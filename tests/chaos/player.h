#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "sim/netplay/messages.h"
#include "tests/chaos/network.h"

namespace tactus::chaos {

// A world that stands still.
struct Goal {
  int64_t epoch = 0;
  uint64_t frame = 0;
  int64_t tick = 0;
  uint64_t hash = 0;
};

// What a player knows across its visits.
struct Identity {
  std::string world;
  // Empty for a spectator.
  std::optional<PlayerId> player;
  // Gives Admin::history.
  std::function<int64_t()> history;
  // How many commands it has sent.
  int64_t sent = 0;
  // How many it was told were applied, by the history that they were sent in.
  std::map<int64_t, int64_t> applied;
};

// One real client, from its first Hello until it leaves or is out for good. It checks all that it is shown.
class Visit {
 public:
  virtual ~Visit() = default;

  // One frame of a game. Unless `acts`, it gives no new input, command or view.
  virtual absl::Status Update(bool acts) = 0;
  virtual bool has_joined() const = 0;
  // It is connected, and has every answer that it waits for.
  virtual bool is_settled() const = 0;
  virtual bool Shows(const Goal& goal) = 0;
};

// A ghost, lockstep or rollback client.
std::unique_ptr<Visit> VisitWorld(const Plan& plan, Identity& identity,
                                  std::unique_ptr<internal::Dialer> dialer, std::string resume_token);
std::unique_ptr<Visit> VisitRelay(Identity& identity, std::unique_ptr<internal::Dialer> dialer,
                                  std::string resume_token);

// A game's process, which joins again whenever it is out.
class Player {
 public:
  Player(const Plan& plan, Network& network, Identity identity);

  Process& process() const { return process_; }
  const Identity& identity() const { return identity_; }
  bool is_settled() const { return visit_ != nullptr && visit_->is_settled(); }
  bool Shows(const Goal& goal) const { return visit_ != nullptr && visit_->Shows(goal); }
  bool has_quit() const { return process_.threads == 0; }

  // Leaves, and comes back as a new client.
  void Rejoin() { rejoining_ = true; }
  // Whether it gives new inputs, commands and views.
  void SetActive(bool active) { active_ = active; }
  // From now on, being put out is a failure.
  void ExpectToStay() { must_stay_ = true; }
  void Quit() { quitting_ = true; }

 private:
  void Main();
  absl::Status Play();

  const Plan& plan_;
  Network& network_;
  Identity identity_;
  Process& process_;
  std::unique_ptr<Visit> visit_;
  bool rejoining_ = false;
  bool active_ = true;
  bool must_stay_ = false;
  bool quitting_ = false;
};

}  // namespace tactus::chaos
