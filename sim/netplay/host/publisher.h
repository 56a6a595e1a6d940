#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/server/replicator.h"
#include "sim/netplay/host/plain_encoder.h"

namespace tactus::netplay {

// What all the clients of a world share while its content stays the same. One thread at a time may use it.
class Publisher {
 public:
  // The bytes of a Welcome.
  struct Greeting {
    std::string schema;
    // A spectator's. Each player's differs, in the seed that it has.
    std::string content;
    // Equal for equal contents and seeds.
    uint64_t hash = 0;
  };

  // The encoder must outlive it.
  static Result<Publisher> Create(const std::shared_ptr<const Content>& content, const PlainEncoder& plain,
                                  const ReplicatorOptions& options = {});

  const std::shared_ptr<const Content>& content() const { return content_; }

  // As Replicator::SetState. It also frees what was kept for sharing.
  void SetState(const WorldState& state, int64_t epoch);
  int64_t epoch() const { return epoch_; }
  Replicator& replicator() const { return *replicator_; }

  // Made on first use.
  const Result<Greeting>& greeting();

  const PlainEncoder& plain() const { return *plain_; }
  PlainChange ChangeOf(const GhostSnapshot* baseline, const GhostSnapshot& snapshot) const {
    return {*content_, epoch_, baseline, snapshot, replicator_->fates()};
  }
  // Encodes once for each pair.
  std::shared_ptr<const std::vector<std::string>> PlainGhosts(std::shared_ptr<const GhostSnapshot> baseline,
                                                              std::shared_ptr<const GhostSnapshot> snapshot);

 private:
  using SnapshotPair = std::pair<std::shared_ptr<const GhostSnapshot>, std::shared_ptr<const GhostSnapshot>>;

  Publisher(std::shared_ptr<const Content> content, const PlainEncoder& plain,
            std::unique_ptr<Replicator> replicator)
      : content_(std::move(content)), plain_(&plain), replicator_(std::move(replicator)) {}

  std::shared_ptr<const Content> content_;
  const PlainEncoder* plain_;
  std::unique_ptr<Replicator> replicator_;
  int64_t epoch_ = 0;
  std::optional<Result<Greeting>> greeting_;
  std::map<SnapshotPair, std::shared_ptr<const std::vector<std::string>>> plain_ghosts_;
};

}  // namespace tactus::netplay
