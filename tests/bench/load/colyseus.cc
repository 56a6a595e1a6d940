#include "tests/bench/load/colyseus.h"

#include <bit>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "services/telemetry/http.h"
#include "tests/bench/load/wire.h"
#include "tests/e2e/json_value.h"

namespace tactus::bench {
namespace {

// It sends what @colyseus/sdk does. That also decodes every patch, and so could not fill a server's core.
class ColyseusClient final : public LoadClient {
 public:
  ColyseusClient(int port, std::string_view path) : wire_(Protocol::kWebSocket, port, path) {}

  std::vector<int> sockets() const override { return {wire_.socket()}; }

  void Receive(int /*socket*/, Traffic& traffic) override {
    const size_t bytes = wire_.Receive([&](std::string_view message) {
      CHECK_NE(message[0], kError) << message;
      if (message[0] == kJoinRoom) wire_.Send(message.substr(0, 1));
      if (message[0] == kStatePatch) ++traffic.updates;
    });
    traffic.bytes += static_cast<int64_t>(bytes);
  }

  // As room.send("input", [x, y]), in MessagePack.
  Clock::time_point SendWhatIsDue(Clock::time_point now, Random& random) override {
    if (inputs_.Take(now, random)) {
      std::string message = {kRoomData, '\xA5', 'i', 'n', 'p', 'u', 't', '\x92'};
      for (int axis = 0; axis < 2; ++axis) {
        const double value = static_cast<double>(random.IntBetween(1, 999)) / 1000;
        absl::StrAppend(&message, "\xCB", BigEndian(std::bit_cast<uint64_t>(value), sizeof(value)));
      }
      wire_.Send(message);
    }
    return inputs_.next();
  }

 private:
  // A message's first byte.
  enum Code : char { kJoinRoom = 10, kError = 11, kRoomData = 13, kStatePatch = 15 };

  Wire wire_;
  Beat inputs_{kInputPeriod};
};

class Colyseus final : public Subject {
 public:
  explicit Colyseus(MatchSize size) {
    const e2e::Outcome install = e2e::Process({"tests/bench/load/install_colyseus.sh"}, ".").Finish();
    CHECK_EQ(install.exit_code, 0) << install;
    const std::filesystem::path installed = absl::StripAsciiWhitespace(install.out);
    // Node.js looks for packages beside the script.
    std::filesystem::copy_file("tests/bench/load/colyseus_rooms.mjs", process_.folder() / "rooms.mjs");
    std::filesystem::create_directory_symlink(installed / "node_modules", process_.folder() / "node_modules");
    port_ = std::stoi(process_.Start({"env", "NODE_ENV=production", installed / "node", "rooms.mjs",
                                      absl::StrCat(size.entities), absl::StrCat(size.players)}));
  }

  std::unique_ptr<LoadClient> Join(int /*match*/, int /*seat*/) override {
    const std::string body =
        CallHttp(absl::StrCat("127.0.0.1:", port_),
                 {"POST", "/matchmake/joinOrCreate/match", "{}", "application/json"}, std::chrono::minutes(1))
            .value()
            .body;
    // It comes as one chunk, between that chunk's length and an empty one.
    const size_t start = body.find('{');
    const auto seat = e2e::JsonValue::Parse(body.substr(start, body.rfind('}') + 1 - start));
    return std::make_unique<ColyseusClient>(
        port_, absl::StrCat("/", seat["processId"].text(), "/", seat["roomId"].text(),
                            "?sessionId=", seat["sessionId"].text()));
  }

 private:
  int port_ = 0;
};

}  // namespace

std::unique_ptr<Subject> StartColyseus(MatchSize size) { return std::make_unique<Colyseus>(size); }

}  // namespace tactus::bench
