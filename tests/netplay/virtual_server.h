// The real host and real clients in one thread, on a virtual clock and network.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/cpp/client.h"
#include "services/host/hosted_world.h"
#include "services/host/test_game.h"
#include "services/store/faulty_store.h"
#include "tests/netplay/virtual_stream.h"

namespace tactus::testing {

// One client's place on the network.
struct Endpoint {
  // Its clock runs at this many thousandths of the true speed.
  int64_t clock_rate = 1000;
  // Its attempts to connect fail.
  bool offline = false;
  // As if its access token were this player's own.
  std::optional<PlayerId> token_for;
  std::shared_ptr<UdpPath> udp = std::make_shared<UdpPath>();
  // Oldest first.
  std::vector<std::shared_ptr<Pipe>> pipes;

  Pipe& pipe() const { return *pipes.back(); }
};

// A client that is updated 60 times a second, and all that it has heard.
struct Player : Endpoint {
  std::unique_ptr<Client> client;
  // Called before each update, once it has a world.
  std::function<void(Client&)> play;
  bool frozen = false;

  absl::Status status;
  std::vector<ClientEvent> events;
  std::vector<CommandOutcome> outcomes;
  std::vector<Desync> desyncs;

  Client* operator->() const { return client.get(); }
};

class VirtualServer {
 public:
  static constexpr SimulatedNetwork kInternet{std::chrono::milliseconds(150), std::chrono::milliseconds(30)};

  enum class Journal : uint8_t { kOff, kOn };

  // With one world, "w". It offers datagrams, unless the variable TACTUS_TEST_STREAMS_ONLY is set.
  explicit VirtualServer(const Scene& scene, Journal journal = Journal::kOff);
  ~VirtualServer();

  // It stays until Remove. The world and the game are filled in.
  Player& Join(ClientOptions options, ConnectOptions connect = {.simulated = kInternet},
               const Endpoint& endpoint = {});
  void Remove(const Player& player);
  // For a client of the caller's own, which `each_frame` can update. The endpoint must outlive the dialer.
  std::unique_ptr<internal::Dialer> DialerFor(Endpoint& endpoint);
  std::function<void()> each_frame;

  void RunFor(Duration duration);
  // Each runs on the world's thread, at once.
  template <class Fn>
  auto Ask(Fn task) {
    auto answer = world_->Ask(std::move(task));
    Settle();
    return answer.get();
  }
  WorldInfo Describe();
  WorldState State();
  void SetPaused(bool paused);
  void Restore(const WorldState& state);
  // As a clean shutdown and start do: the streams end, and the world goes on from its image. For as long as
  // it is `down`, clients run on and their calls fail.
  void Restart(Duration down = {});
  // The streams break, and the world goes on from this state in the next epoch.
  void Crash(const WorldState& durable, Duration down = {});
  // While it is set, every commit fails.
  void SetStoreFailing(bool failing) { store_is_failing_ = failing; }
  // Of the journal, so far.
  int64_t commits() const { return commits_; }

  // The admin log's messages of one category.
  std::vector<std::string> Log(std::string_view category);
  bool expired() const { return expired_; }
  const Metrics& metrics() const { return metrics_; }
  VirtualUdp& udp() { return udp_; }

 private:
  class VirtualDialer;

  // Until nothing more can happen at this moment.
  void Settle();
  void StayDown(Duration down);
  void UpdatePlayer(Player& player);
  // Stores the world as the start of the present epoch, and gives its journal.
  WorldJournal StartHistory(const World& world, const std::optional<RecoveredPast>& past = std::nullopt);
  void Start(World world, const std::optional<RecoveredPast>& past = std::nullopt);
  // Starts it with the seat notes that the journal has up to this state, if there is a journal.
  void Recover(World world);

  VirtualClock clock_;
  const Instant start_ = clock_.Now();
  Instant next_frame_ = start_;
  Metrics metrics_;
  DatagramRouter router_{metrics_};
  VirtualUdp udp_{clock_, router_};
  std::unique_ptr<Store> store_;
  FaultyStore faulty_store_{*store_};
  bool store_is_failing_ = false;
  int64_t commits_ = 0;
  Scheduler scheduler_{clock_, 0};
  std::shared_ptr<JournalWriter> writer_;
  std::shared_ptr<Checkpointer> checkpointer_;
  // Empty without a journal.
  std::optional<JournalContext> journals_;
  Lease lease_{"w"};
  std::shared_ptr<AdminLog> log_;
  HostContext context_;
  std::shared_ptr<const Game> game_;
  int64_t epoch_ = 1;
  // Null while the server is down.
  std::shared_ptr<HostedWorld> world_;
  bool expired_ = false;
  uint64_t joins_ = 0;
  std::vector<std::shared_ptr<Pipe>> pipes_;
  std::vector<std::unique_ptr<Player>> players_;
};

}  // namespace tactus::testing
