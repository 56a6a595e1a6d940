// How a host finds worlds, here or on other servers, and what earlier calls did.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/host/host.h"
#include "sim/netplay/redirect.h"

namespace tactus {
namespace {

// Before a stream ends because its world is not here, finds out where that is.
class RedirectingTransport final : public Transport {
 public:
  RedirectingTransport(Host& host, Transport& transport) : host_(host), transport_(transport) {}

  absl::StatusOr<std::shared_ptr<HostedWorld>> Find(std::string_view id) {
    auto world = host_.Find(id);
    if (absl::IsNotFound(world.status())) absent_ = id;
    return world;
  }

  void Read() override { transport_.Read(); }
  void Write(netplay::ServerMessage message) override { transport_.Write(std::move(message)); }
  void Abort() override { transport_.Abort(); }
  void Finish(const absl::Status& status) override {
    if (!absent_ || !absl::IsNotFound(status)) return transport_.Finish(status);
    host_.ExplainAbsence(*absent_,
                         [&transport = transport_](const absl::Status& cause) { transport.Finish(cause); });
  }

 private:
  Host& host_;
  Transport& transport_;
  std::optional<std::string> absent_;
};

}  // namespace

absl::StatusOr<Host::Tenure> Host::FindTenure(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  if (shut_down_) return ShuttingDown();
  const auto found = worlds_.find(id);
  if (found == worlds_.end()) return absl::NotFoundError(absl::StrCat("world '", id, "' does not exist"));
  return found->second;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Host::Find(std::string_view id) const {
  ASSIGN_OR_RETURN(Tenure tenure, FindTenure(id));
  return std::move(tenure.world);
}

absl::StatusOr<Host::Tenure> Host::RequireTenure(const std::string& id) {
  absl::StatusOr<Tenure> tenure = FindTenure(id);
  if (absl::IsNotFound(tenure.status())) return Locate(id);
  return tenure;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Host::Require(const std::string& id) {
  ASSIGN_OR_RETURN(Tenure tenure, RequireTenure(id));
  return std::move(tenure.world);
}

absl::Status Host::Locate(const std::string& id) {
  ASSIGN_OR_RETURN(const WorldRecord record, store_.FindWorld(id));
  if (record.owner == Owner::kAnotherServer && !record.address.empty())
    return ToAbsl(netplay::WorldIsElsewhere(id, record.address));
  return absl::UnavailableError(
      absl::StrCat("world '", id, "' is waiting for a server to take it up; try again"));
}

void Host::ExplainAbsence(std::string id, std::function<void(absl::Status)> done) {
  lookups_.Run([this, id = std::move(id)] { return Locate(id); }, std::move(done));
}

void Host::FindReceipt(std::string key, std::function<void(absl::StatusOr<std::optional<Receipt>>)> done) {
  const auto found = std::make_shared<std::optional<Receipt>>();
  const auto look = [this, found, key = std::move(key)] {
    // Receipts only move from the writer to the store, so this order misses none.
    if (writer_->HasUnsavedReceipt(key))
      return absl::UnavailableError("an earlier call with this request_id is not stored yet; try again");
    // A world's former owner can add one right up to the claim.
    for (std::optional<uint64_t> claims; claims != claims_.load();) {
      claims = claims_.load();
      ASSIGN_OR_RETURN(*found, store_.FindReceipt(key));
    }
    return absl::OkStatus();
  };
  lookups_.Run(look, [found, done = std::move(done)](absl::Status status) {
    status.ok() ? done(std::move(*found)) : done(std::move(status));
  });
}

std::shared_ptr<Connection> Host::Connect(Transport& transport, const std::optional<netplay::Watch>& watch) {
  const netplay::Timeouts& timeouts = context_.clients.timeouts;
  const auto redirecting = std::make_shared<RedirectingTransport>(*this, transport);
  return std::make_shared<Connection>(
      context_, [redirecting](std::string_view id) { return redirecting->Find(id); }, *redirecting,
      watch ? netplay::Session(timeouts, *watch)
            : netplay::Session(timeouts, ToHostTime(context_.clock.Now())));
}

absl::StatusOr<std::vector<ListedWorld>> Host::ListWorlds(std::string_view after, size_t limit) {
  std::map<std::string, ListedWorld> listed;
  if (store_.shared() || !recovered_) {
    ASSIGN_OR_RETURN(const std::vector<WorldRecord> records,
                     store_.ListWorlds({.after = std::string(after), .limit = static_cast<int64_t>(limit)}));
    for (const WorldRecord& record : records) {
      listed[record.id()] = {{.id = record.id(), .epoch = record.epoch},
                             record.owner == Owner::kAnotherServer ? record.address : ""};
    }
  }
  std::vector<std::future<WorldInfo>> answers;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = worlds_.upper_bound(after); next != worlds_.end() && answers.size() < limit; ++next)
      answers.push_back(next->second.world->Ask([](WorldRunner& runner) { return runner.Describe(); }));
  }
  for (std::future<WorldInfo>& answer : answers) {
    const WorldInfo info = answer.get();
    listed[info.id] = {info};
  }
  std::vector<ListedWorld> worlds;
  worlds.reserve(listed.size());
  for (auto& [id, world] : listed) worlds.push_back(std::move(world));
  worlds.resize(std::min(worlds.size(), limit));
  return worlds;
}

}  // namespace tactus
