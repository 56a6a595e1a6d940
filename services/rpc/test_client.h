// A server on loopback, and a client of it that speaks JSON, as grpcurl does.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/rpc/server.h"
#include "services/store/test_support.h"
#include "tactus/v1/resources.pb.h"

namespace grpc {
class Channel;
}

namespace tactus::testing {

// One StreamSnapshots call, which builds up the ghosts as a client would. It has its own connection.
class Watcher {
 public:
  Watcher(const std::string& address, std::string_view json);
  ~Watcher();

  // Reads and applies all the messages of one snapshot, and gives them merged. At the end of the stream it
  // gives the stream's error, or kOutOfRange if it had none.
  absl::StatusOr<v1::Snapshot> Next();
  // Reads to the end of the stream.
  absl::Status Drain();

  // With only their id, prototype and components.
  const std::map<int64_t, v1::Entity>& ghosts() const { return ghosts_; }
  size_t largest_message() const { return largest_message_; }

 private:
  struct Stream;

  void Apply(const v1::Ghost& ghost);

  std::unique_ptr<Stream> stream_;
  std::map<int64_t, v1::Entity> ghosts_;
  size_t largest_message_ = 0;
};

class ServerTest : public ::testing::Test {
 protected:
  ServerTest() { Restart(); }

  // With options_.
  void Restart();

  // `method` is as in "GetWorld", or "grpc.health.v1.Health.Check". In `json`, ' stands for ".
  absl::Status Call(std::string_view method, std::string_view json,
                    google::protobuf::Message* response = nullptr,
                    absl::Duration timeout = absl::Seconds(50));
  // The call must succeed.
  template <class Response = v1::World>
  Response Get(std::string_view method, std::string_view json) {
    Response response;
    EXPECT_THAT(Call(method, json, &response), IsOk()) << method << " " << json;
    return response;
  }
  void Do(std::string_view method, std::string_view json) {
    EXPECT_THAT(Call(method, json), IsOk()) << method << " " << json;
  }

  // Makes worlds/w from TestSceneText, paused.
  v1::World Create(int count, std::string_view extra = "");
  v1::World Step(int ticks);
  // The entities of worlds/w over all pages. `filters` is members of a JSON object.
  std::vector<v1::Entity> List(std::string_view filters = "");
  Watcher Watch(std::string_view json = "{'name': 'worlds/w'}") { return {server_->address(), json}; }

  ServerOptions options_{
      .listen = "127.0.0.1:0", .metrics = "", .data_folder = FreshFolder(), .worker_threads = 2};
  std::unique_ptr<Server> server_;
  std::shared_ptr<grpc::Channel> channel_;
};

// Compares a message with JSON, in which ' stands for ".
::testing::AssertionResult EqualsJson(const google::protobuf::Message& message, std::string_view json);

}  // namespace tactus::testing
