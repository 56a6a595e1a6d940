#include "sim/netplay/host/publisher.h"

#include "sim/base/hasher.h"
#include "sim/netplay/identity.h"

namespace tactus::netplay {

Result<Publisher> Publisher::Create(const std::shared_ptr<const Content>& content, const PlainEncoder& plain,
                                    const ReplicatorOptions& options) {
  Result<std::unique_ptr<Replicator>> replicator = Replicator::Create(content, options);
  if (!replicator.ok()) return replicator.status();
  return Publisher(content, plain, *std::move(replicator));
}

void Publisher::SetState(const WorldState& state, int64_t epoch) {
  replicator_->SetState(state);
  epoch_ = epoch;
  plain_ghosts_.clear();
}

const Result<Publisher::Greeting>& Publisher::greeting() {
  if (greeting_) return *greeting_;
  Result<std::string> image = ClientContentImage(*content_, std::nullopt);
  if (!image.ok()) return greeting_.emplace(image.status());
  const uint64_t hash = HashBytes(*image);
  return greeting_.emplace(Greeting{replicator_->schema()->Encode(), *std::move(image), hash});
}

std::shared_ptr<const std::vector<std::string>> Publisher::PlainGhosts(
    std::shared_ptr<const GhostSnapshot> baseline, std::shared_ptr<const GhostSnapshot> snapshot) {
  const PlainChange change = ChangeOf(baseline.get(), *snapshot);
  const SnapshotPair key(std::move(baseline), std::move(snapshot));
  const auto [entry, is_new] = plain_ghosts_.try_emplace(key);
  if (is_new) entry->second = std::make_shared<std::vector<std::string>>(plain_->EncodeGhosts(change));
  return entry->second;
}

}  // namespace tactus::netplay
