#include "services/rpc/dispatcher.h"

#include <deque>
#include <numeric>
#include <vector>

#include "services/host/test_game.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

// Adds its number to `order` when its stream ends.
struct NumberedTransport final : Transport {
  NumberedTransport(int number, std::vector<int>& order) : number(number), order(order) {}

  void Read() override {}
  void Write(netplay::ServerMessage /*message*/) override {}
  void Abort() override {}
  void Finish(const absl::Status& /*status*/) override { order.push_back(number); }

  const int number;
  std::vector<int>& order;
};

TEST(DispatcherTest, StreamsEndInTheOrderThatTheyOpened) {
  std::vector<int> opened(50);
  std::iota(opened.begin(), opened.end(), 0);
  std::vector<int> ended;
  std::deque<NumberedTransport> transports;
  VirtualClock clock;
  Metrics metrics;
  const auto store = OpenSqliteStore("").value();
  const auto host = Host::Start(TestGame(), *store, clock, metrics, {.threads = 0}).value();
  const auto gate = Gate::Open({}).value();
  rpc::Dispatcher dispatcher(*host, metrics, *gate);
  for (const int number : opened)
    dispatcher.OpenStream(dispatcher.Connect(transports.emplace_back(number, ended), {}));
  dispatcher.Stop();
  EXPECT_EQ(ended, opened);
}

}  // namespace
}  // namespace tactus::testing
