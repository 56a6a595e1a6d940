#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "services/host/connection.h"
#include "services/host/host_context.h"
#include "services/host/world_stats.h"

namespace tactus {

// One world's clients, for the metrics and for GetWorld. It has no lock.
class ClientRoll {
 public:
  explicit ClientRoll(const HostContext& context) : context_(context) {}

  void Add(std::shared_ptr<Connection> client);
  // False if it was never added.
  bool Remove(const Connection& client);

  void Fill(WorldStats& stats) const;
  // Starts loading what a tick will read of a small world's clients, which other worlds have put out of the
  // cache.
  void Prefetch() const;

 private:
  struct Entry {
    std::shared_ptr<Connection> client;
    Instant since;
  };

  const HostContext& context_;
  // In order of arrival.
  std::vector<Entry> entries_;
  // To those that have gone.
  int64_t past_bytes_ = 0;
};

// As in "player 3 (rollback)".
std::string DescribeClient(const Connection& client);

}  // namespace tactus
