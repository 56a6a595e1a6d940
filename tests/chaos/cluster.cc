#include "tests/chaos/cluster.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/access/gate.h"
#include "services/base/status.h"
#include "services/store/sqlite_store.h"
#include "sim/base/text.h"
#include "sim/netplay/redirect.h"
#include "tests/chaos/machine/disk.h"

namespace tactus::chaos {
namespace {

// A lease has a tenth to spare.
constexpr int64_t kMostServerPpm = 30'000;
constexpr Duration kShutdownGrace = 1s;

// A real server's clock goes with its host. This one stays, to catch a thread that would read it then.
class HostClock final : public Clock {
 public:
  Instant Now() const override {
    if (gone) Fail("a thread reads the clock of a host that has gone");
    return SteadyClock().Now();
  }

  bool gone = false;
};

}  // namespace

Server::Server(const Plan& plan, std::string address, int64_t id)
    : plan_(plan),
      address_(std::move(address)),
      process_(NewProcess(absl::StrCat(address_, "#", id), kMostServerPpm)) {
  Spawn(process_, [this, id] {
    HostClock clock;
    Main(id, clock);
    clock.gone = true;
    // Only a step that was given up can outlast its host, and it must then use nothing of that.
    Await("the threads that a server has left behind", 10s, [this] { return process_.threads == 1; });
    if (memory_->shared() != hog_.bytes()) Fail("a server has not given all its memory back");
    Trace("it has exited");
    exited_ = true;
    WakeAll(this);
  });
}

void Server::Main(int64_t id, const Clock& clock) {
  Metrics metrics;
  const auto store = OpenUnlockedSqliteStore("/data", /*shared=*/plan_.servers > 1, id);
  if (absl::IsDataLoss(store.status())) Fail(store.status().ToString());
  if (!store.ok()) return Trace(store.status().ToString());
  testing::FaultyStore faulty(**store);
  faulty.SetPlan([this](std::string_view method) { return BeforeStoreCall(method); });
  HostOptions options = plan_.host;
  options.memory = memory_;
  DatagramRouter router(metrics);
  if (plan_.has_udp) router.Attach(udp_, {.port = 1});
  options.clients.datagrams = &router;
  const auto host = Host::Start(GameOf(plan_.game), faulty, clock, metrics, options);
  if (!host.ok()) return Trace(host.status().ToString());
  Serve(**host, metrics, router);
}

// In the order of services/server.
void Server::Serve(Host& host, Metrics& metrics, DatagramRouter& router) {
  const std::unique_ptr<Gate> gate = Gate::Open({}).value();
  rpc::Dispatcher dispatcher(host, metrics, *gate);
  dispatcher_ = &dispatcher;
  const ThreadId reader = Spawn(process_, [&] { udp_.Serve(router); });
  if (host.Announce(address_, [](bool) {}).ok()) {
    Trace("it is serving");
    while (!stopping_) WaitOn(&stopping_);
  }
  host.ownership().StopAdopting();
  dispatcher.Stop();
  Trace("it has shut down: " + host.Shutdown().ToString());
  dispatcher_ = nullptr;
  udp_.Close();
  Join(reader);
  for (const Duration end = Now() + kShutdownGrace; calls_ > 0 && Now() < end;) WaitOn(&calls_, end);
  cancels_calls_ = true;
  Await("the calls of a server that has shut down to end", 30s, [this] { return calls_ == 0; });
}

testing::Fault Server::BeforeStoreCall(std::string_view method) {
  using enum testing::Fault;
  while (Now() < store_trouble_.stalled_until) Sleep(store_trouble_.stalled_until - Now());
  while (method == "AppendJournal" && Now() < store_trouble_.journal_stalled_until)
    Sleep(store_trouble_.journal_stalled_until - Now());
  Sleep(UpTo(plan_.longest_sync / 4));
  const StoreTrouble& trouble = store_trouble_;
  const bool fails = (Now() < trouble.failing_until && OneIn(trouble.fail_one_in)) ||
                     (Now() < trouble.partly_failing_until &&
                      Random(trouble.failing_methods, NameHash(method)).Below(4) == 0);
  return fails ? Pick({kFail, kLoseTheAnswer}) : kNone;
}

void Server::Accept(std::function<void(rpc::Dispatcher&)> serve) {
  ++calls_;
  Spawn(process_, [this, &dispatcher = *dispatcher_, serve = std::move(serve)]() mutable {
    std::exchange(serve, nullptr)(dispatcher);
    --calls_;
    WakeAll(&calls_);
  });
}

void Server::Stop() {
  stopping_ = true;
  WakeAll(&stopping_);
}

void Server::RunShortOfMemory(Duration until) {
  hog_.Set(memory_->limit() - Between(0, 1 << 20));
  Spawn(ThisProcess(), [this, until] {
    Sleep(until - Now());
    hog_.Set(0);
  });
}

void Server::Crash(bool vanish) {
  if (is_over()) return;
  vanished_ = vanish;
  Kill(process_);
  CloseFilesOf(process_);
  WakeAll(this);
}

Cluster::Cluster(const Plan& plan) : plan_(plan) {
  for (int64_t place = 0; place < plan.servers; ++place) {
    servers_.push_back(&lives_.emplace_back(plan, absl::StrCat("server:", place), place + 1));
    Spawn(ThisProcess(), [this, place] { Supervise(place); });
  }
}

void Cluster::Supervise(size_t place) {
  while (true) {
    while (!servers_[place]->is_over()) WaitOn(servers_[place]);
    Sleep(UpTo(3s));
    if (stopped_) return;
    servers_[place] = &lives_.emplace_back(plan_, servers_[place]->address(), std::ssize(lives_) + 1);
  }
}

Server& Cluster::After(const absl::Status& status) const {
  return AtOrAny(netplay::RedirectOf(FromAbsl(status)).value_or(""));
}

Server& Cluster::AtOrAny(std::string_view address) const {
  const auto named = std::ranges::find(servers_, address, &Server::address);
  return named == servers_.end() ? Any() : **named;
}

void Cluster::LosePower() {
  for (Server* server : servers_) server->Crash(/*vanish=*/true);
  CutPower();
}

void Cluster::Stop() {
  stopped_ = true;
  for (Server* server : servers_) server->Stop();
  Await("the servers to exit", 60s, [this] { return std::ranges::all_of(servers_, &Server::is_over); });
}

}  // namespace tactus::chaos
