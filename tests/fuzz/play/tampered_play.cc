#include "tests/fuzz/play/tampered_play.h"

#include <map>
#include <optional>

#include "absl/log/check.h"
#include "clients/cpp/relay_client.h"
#include "services/rpc/play_messages.h"
#include "sim/netplay/wire/play_codec.h"
#include "sim/systems/move_input.h"
#include "tests/fuzz/play/mutate.h"
#include "tests/netplay/skirmish.h"
#include "tests/netplay/virtual_server.h"

namespace tactus::test {
namespace {

constexpr auto kPlayTime = std::chrono::milliseconds(400);
// About as many as pass in that time.
constexpr uint64_t kMessages = 32;

class Tamperer final : public testing::Pipe::Meddler {
 public:
  explicit Tamperer(std::string_view edits) {
    for (ByteReader in(edits); !in.rest().empty();) {
      const uint64_t message = in.Unsigned() % kMessages;
      edits_.emplace(message, in.Text());
    }
  }

  absl::StatusOr<netplay::ClientMessage> OnRequest(const netplay::ClientMessage& message,
                                                   Connection& connection) override {
    std::string bytes;
    netplay::EncodeRequest(message, bytes);
    v1::PlayRequest request;
    CHECK(request.ParseFromString(bytes));
    Edit(request);
    return rpc::ReadPlayRequest(request.SerializeAsString(), connection);
  }

  std::optional<netplay::ServerMessage> OnResponse(netplay::ServerMessage message) override {
    const rpc::OutgoingBytes bytes = rpc::WritePlayResponse(std::move(message));
    v1::PlayResponse response;
    CHECK(response.ParseFromString(bytes.shared == nullptr ? bytes.own : bytes.own + *bytes.shared));
    Edit(response);
    auto edited = netplay::DecodeResponse(response.SerializeAsString());
    return edited.ok() ? *std::move(edited) : std::nullopt;
  }

 private:
  void Edit(google::protobuf::Message& message) {
    for (auto [edit, end] = edits_.equal_range(count_++); edit != end; ++edit) {
      ByteReader choices(edit->second);
      Mutate(message, choices);
    }
  }

  std::multimap<uint64_t, std::string_view> edits_;
  uint64_t count_ = 0;
};

absl::Status PlayWorld(testing::VirtualServer& server, Tamperer& tamperer, ClientMode mode) {
  testing::Player& player = server.Join({.player = 1, .mode = mode}, {.reconnect = false});
  player.pipe().SetMeddler(&tamperer);
  player.play = [frame = 0](Client& client) mutable {
    if (++frame % 4 == 1) client.SendInput(MoveInput{{Fixed(frame % 3), 1, 0}}).IgnoreError();
    if (frame % 8 == 2) client.SendCommand(skirmish::Say{"hello"}).status().IgnoreError();
    if (frame == 3) client.SetView({.radius = Fixed(9)});
  };
  server.RunFor(kPlayTime);
  return player.status;
}

absl::Status PlayRelay(testing::VirtualServer& server, Tamperer& tamperer) {
  testing::Endpoint endpoint;
  RelayClient client(server.DialerFor(endpoint), {.world = "w", .player = 1}, {.reconnect = false});
  endpoint.pipe().SetMeddler(&tamperer);
  absl::Status status;
  server.each_frame = [&] {
    client.SendInput("left").IgnoreError();
    const absl::StatusOr<netplay::RelayNews> news = client.Update();
    status = news.status();
    if (!news.ok()) return;
    if (news->state) client.UploadState(news->state->tick, "start").IgnoreError();
    for (const netplay::RelayTick& tick : news->ticks) client.SendChecksum(tick.tick, 7).IgnoreError();
  };
  server.RunFor(kPlayTime);
  server.each_frame = nullptr;
  return status;
}

}  // namespace

absl::Status PlayWithTampering(std::string_view input) {
  using enum ClientMode;
  static const Scene kWorld = skirmish::MakeScene("{hash_interval: 2}");
  static const Scene kRelayWorld = skirmish::MakeScene("{modes: [relay]}");
  const ClientMode mode =
      std::array{kGhost, kLockstep, kRollback, kRelay}[static_cast<uint8_t>(input.at(0)) % 4];
  Tamperer tamperer(input.substr(1));
  testing::VirtualServer server(mode == kRelay ? kRelayWorld : kWorld);
  absl::Status status = mode == kRelay ? PlayRelay(server, tamperer) : PlayWorld(server, tamperer, mode);
  CHECK_EQ(server.Describe().failure, "");
  return status;
}

}  // namespace tactus::test
