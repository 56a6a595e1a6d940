#pragma once

#include <memory>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "services/cli/client.h"
#include "tactus/v1/world_service.pb.h"
#include "tests/e2e/harness.h"

namespace tactus::testing {

inline constexpr char kBallsScene[] = R"(
tick_rate: 120
dimensions: 2
bounds: {min: [-50, -50], max: [50, 50]}
prototypes: [{type: entity, id: Ball, components: [{type: Position}, {type: Velocity}, {type: Ghost}]}]
spawn: [{prototype: Ball, count: 20, speed: 3}]
)";

// A running `tactus serve`, which is killed with this object.
struct RealServer {
  absl::StatusOr<v1::World> Create(const std::string& id, bool paused) const {
    v1::CreateWorldRequest request;
    request.set_world_id(id);
    request.set_scene(kBallsScene);
    request.set_paused(paused);
    return cli::Client(address).Call<v1::World>(request);
  }
  absl::StatusOr<v1::World> Get(const std::string& id) const {
    v1::GetWorldRequest request;
    request.set_name("worlds/" + id);
    return cli::Client(address).Call<v1::World>(request);
  }
  absl::Status Spawn(const std::string& id, const std::string& request_id = "") const {
    v1::SpawnEntitiesRequest request;
    request.set_parent("worlds/" + id);
    request.set_prototype("Ball");
    request.set_request_id(request_id);
    return cli::Client(address).Call<v1::SpawnEntitiesResponse>(request).status();
  }

  std::unique_ptr<e2e::Process> process;
  pid_t pid = 0;
  std::string address;
};

class RealServerTest : public e2e::CommandTest {
 protected:
  // Returns at once, with no address.
  RealServer Launch(const std::string& flags, const std::string& address = "127.0.0.1:0") const {
    RealServer server{StartShell("echo $$; exec bazel-bin/tactus serve --json --listen " + address +
                                 " --metrics off " + flags)};
    CHECK(absl::SimpleAtoi(server.process->ReadLine().value(), &server.pid));
    return server;
  }
  RealServer Start(const std::string& flags, const std::string& address = "127.0.0.1:0") const {
    RealServer server = Launch(flags, address);
    const std::optional<std::string> line = server.process->ReadLine();
    CHECK(line.has_value()) << server.process->Finish();
    server.address = e2e::JsonValue::Parse(*line)["address"].text();
    return server;
  }
};

}  // namespace tactus::testing
