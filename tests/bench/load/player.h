#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/netplay/messages.h"
#include "tests/bench/load/clients.h"
#include "tests/bench/load/link.h"

namespace tactus::bench {

// A client of our server. It sends the inputs, pings and acknowledgements that a real one does.
class Player final : public LoadClient {
 public:
  // `content` is that of the world, and must outlive the player.
  Player(const Content& content, ClientMode mode, std::unique_ptr<Link> link, const std::string& world,
         PlayerId id);

  std::vector<int> sockets() const override { return link_->sockets(); }
  void Receive(int socket, Traffic& traffic) override;
  Clock::time_point SendWhatIsDue(Clock::time_point now, Random& random) override;

 private:
  // Returns whether the message completes an update.
  bool Take(const netplay::ServerMessage& message);
  void SetClock(int64_t tick, uint32_t fraction);
  // With the acknowledgement that is owed, if any.
  void Send(netplay::ClientMessage message);

  const Content& content_;
  const ClientMode mode_;
  const std::unique_ptr<Link> link_;
  const Clock::duration tick_length_;
  Beat inputs_{kInputPeriod};
  Beat pings_{kPingPeriod};
  int32_t acknowledge_every_ = 1;
  uint64_t received_ = 0;
  uint64_t acknowledged_ = 0;
  // When the world was at tick 0, if it has kept its pace.
  Clock::time_point origin_;
  int64_t input_tick_ = 0;
};

}  // namespace tactus::bench
