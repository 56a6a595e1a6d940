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
#include "services/server/server.h"
#include "services/store/test_support.h"
#include "tactus/v1/play_service.pb.h"
#include "tactus/v1/resources.pb.h"

namespace grpc {
class Channel;
}

namespace tactus::testing {

// Builds up PLAIN ghosts as a client would.
class GhostMirror {
 public:
  // With only their id, prototype and components. Singletons and seats are apart.
  const std::map<int64_t, v1::Entity>& ghosts() const { return ghosts_; }
  const std::map<int64_t, v1::Entity>& hidden() const { return hidden_; }
  size_t largest_message() const { return largest_message_; }

 protected:
  void Apply(const v1::Snapshot& snapshot);
  void Measure(const google::protobuf::Message& message);

 private:
  void Apply(const v1::Ghost& ghost);

  std::map<int64_t, v1::Entity> ghosts_;
  std::map<int64_t, v1::Entity> hidden_;
  size_t largest_message_ = 0;
};

// One StreamSnapshots call. It has its own connection.
class Watcher : public GhostMirror {
 public:
  Watcher(const std::string& address, std::string_view json, std::string_view token = "");
  ~Watcher();

  // Reads and applies all the messages of one snapshot, and gives them merged. At the end of the stream it
  // gives the stream's error, or kOutOfRange if it had none.
  absl::StatusOr<v1::Snapshot> Next();
  // Reads to the end of the stream.
  absl::Status Drain();

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
};

// One Play call. It has its own connection, and acknowledges nothing by itself.
class Player : public GhostMirror {
 public:
  // Sends these requests first.
  Player(const std::string& address, const std::vector<std::string>& requests, std::string_view token = "");
  ~Player();

  void Send(std::string_view json);
  void Close();
  // A whole Welcome, snapshot or Pong, with its parts joined. It ends as Watcher::Next does.
  absl::StatusOr<v1::PlayResponse> Next();
  // Skips other messages.
  v1::PlaySnapshot NextSnapshot();
  absl::Status Drain();
  // Returns once the server has taken all that was sent.
  v1::Pong Sync();

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
};

class ServerTest : public ::testing::Test {
 protected:
  ServerTest() { Restart(); }

  // With options_, and game_ if it is set.
  void Restart();

  // `method` is as in "GetWorld", or "grpc.health.v1.Health.Check". In `json`, ' stands for ". A streaming
  // method gets that one request, and its responses are merged.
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
  void WaitForViewers(int count);
  Watcher Watch(std::string_view json = "{'name': 'worlds/w'}") { return {server_->address(), json, token_}; }

  ServerOptions options_{
      .listen = "127.0.0.1:0", .metrics = "", .data_folder = FreshFolder(), .worker_threads = 2};
  std::shared_ptr<const Game> game_;
  // For Call and Watch.
  std::string token_;
  std::unique_ptr<Server> server_;
  std::shared_ptr<grpc::Channel> channel_;
};

// Compares a message with JSON, in which ' stands for ".
::testing::AssertionResult EqualsJson(const google::protobuf::Message& message, std::string_view json);

}  // namespace tactus::testing
