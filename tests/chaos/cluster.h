// The servers of a run: the real host, dispatcher and SQL store, on the simulated disk.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "services/memory/memory_budget.h"
#include "services/rpc/dispatcher.h"
#include "services/store/faulty_store.h"
#include "tests/chaos/machine/kernel.h"
#include "tests/chaos/plan.h"
#include "tests/chaos/udp.h"

namespace tactus::chaos {

// Trouble between one server and its database.
struct StoreTrouble {
  // Calls wait until then.
  Duration stalled_until{};
  // Only the journal's commits do, so other calls overtake them.
  Duration journal_stalled_until{};
  // Until then, one call in so many fails, or is made and loses its answer.
  Duration failing_until{};
  int64_t fail_one_in = 1;
  // Until then, about a quarter of the store's methods always do, as this number picks them.
  Duration partly_failing_until{};
  uint64_t failing_methods = 0;
};

// One life of a server, from its start to its exit or death.
class Server {
 public:
  Server(const Plan& plan, std::string address, int64_t id);

  Process& process() const { return process_; }
  const std::string& address() const { return address_; }
  StoreTrouble& store_trouble() { return store_trouble_; }
  Udp& udp() { return udp_; }
  bool is_listening() const { return dispatcher_ != nullptr && !process_.killed; }
  bool is_over() const { return exited_ || process_.killed; }
  // It has shut down, and will wait no longer for its calls to end by themselves.
  bool cancels_calls() const { return cancels_calls_; }
  // It died without closing its sockets.
  bool has_vanished() const { return vanished_; }

  // Serves one call, on a new thread of the server. It must be listening.
  void Accept(std::function<void(rpc::Dispatcher&)> serve);

  // As SIGTERM does.
  void Stop();
  void Crash(bool vanish);
  // Takes nearly all of its memory budget.
  void RunShortOfMemory(Duration until);

 private:
  void Main(int64_t id, const Clock& clock);
  void Serve(Host& host, Metrics& metrics, DatagramRouter& router);
  testing::Fault BeforeStoreCall(std::string_view method);

  const Plan& plan_;
  const std::string address_;
  Process& process_;
  StoreTrouble store_trouble_;
  Udp udp_{plan_};
  const std::shared_ptr<MemoryBudget> memory_ = std::make_shared<MemoryBudget>(int64_t{1} << 30);
  MemoryShare hog_{memory_};
  rpc::Dispatcher* dispatcher_ = nullptr;
  int64_t calls_ = 0;
  bool stopping_ = false;
  bool cancels_calls_ = false;
  bool exited_ = false;
  bool vanished_ = false;
};

// Keeps a server at each address, as a scheduler would.
class Cluster {
 public:
  explicit Cluster(const Plan& plan);

  // The newest life at each address.
  const std::vector<Server*>& servers() const { return servers_; }
  Server& Any() const { return *servers_[Dice().Below(servers_.size())]; }
  // Where a call that ended so should go next.
  Server& After(const absl::Status& status) const;
  Server& AtOrAny(std::string_view address) const;

  void LosePower();
  // Stops them all for good, and waits until they have exited.
  void Stop();

 private:
  void Supervise(size_t place);

  const Plan& plan_;
  std::deque<Server> lives_;
  std::vector<Server*> servers_;
  bool stopped_ = false;
};

}  // namespace tactus::chaos
