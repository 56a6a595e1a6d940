#include "tests/fuzz/lane/hostile_lane.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/aes_gcm.h"
#include "sim/base/check.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/netplay/client/connection.h"
#include "sim/netplay/client/ghost_session.h"
#include "sim/netplay/host/server_lane.h"

namespace tactus::test {
namespace {

using namespace netplay;  // NOLINT(google-build-using-namespace)
using Side = PacketProtection::Side;

constexpr int kTicks = 40;
const DatagramOffer kOffer{{.port = 1}, 7, "the client's key", "the server's key"};

// One direction's packets.
class Wire {
 public:
  Wire(Side from, std::string_view& choices)
      : header_bytes_((from == Side::kClient ? kTicketBytes : 0) + kPacketNumberBytes),
        cipher_(MakeAesGcm(from == Side::kClient ? kOffer.client_key : kOffer.server_key)),
        choices_(choices) {}

  void Send(std::string_view packet) {
    TACTUS_CHECK(packet.size() <= kMaxPacketBytes, "a packet is too large");
    std::array<uint8_t, 4> choice{};
    choices_.remove_prefix(choices_.copy(reinterpret_cast<char*>(choice.data()), choice.size()));
    const int fate = choice[0] % 16;
    if (fate == 1) return;
    if (fate == 2) packets_.emplace_back(packet);
    if (fate == 3) held_.emplace_back(packet);
    if (fate != 3)
      packets_.push_back(fate >= 4 && fate < 8 ? Change(packet, fate, choice) : std::string(packet));
  }

  std::vector<std::string> Take() { return std::exchange(packets_, std::exchange(held_, {})); }

 private:
  std::string Change(std::string_view packet, int how, const std::array<uint8_t, 4>& choice) {
    Cipher::Nonce nonce{};
    packet.copy(reinterpret_cast<char*>(nonce.data()), kPacketNumberBytes,
                header_bytes_ - kPacketNumberBytes);
    std::string payload(packet.size() - header_bytes_ - Cipher::kTagBytes, '\0');
    TACTUS_CHECK(cipher_->Open(nonce, packet.substr(header_bytes_), payload.data()),
                 "a packet is not sealed");
    const size_t at = choice[1] % payload.size();
    if (how == 4) payload[at] = static_cast<char>(choice[2]);
    if (how == 5) payload.insert(at, choice[3] % 12, static_cast<char>(choice[2]));
    if (how == 6) payload.erase(at, choice[3]);
    std::string changed(packet.substr(0, header_bytes_));
    if (how == 7)
      changed[header_bytes_ - kPacketNumberBytes + at % 4] = static_cast<char>(nonce[at % 4] = choice[2]);
    changed.resize(header_bytes_ + payload.size() + Cipher::kTagBytes);
    cipher_->Seal(nonce, payload, changed.data() + header_bytes_);
    return changed;
  }

  const size_t header_bytes_;
  const std::unique_ptr<Cipher> cipher_;
  std::string_view& choices_;
  std::vector<std::string> packets_;
  std::vector<std::string> held_;
};

class Match {
 public:
  explicit Match(std::string_view input) : choices_(input) {}

  LaneOutcome Play() {
    connection_.Poll({});
    session_.Receive(connection_.TakeOutgoing({}).at(0), {});
    lane_.emplace(session_, kOffer, *PacketProtection::Create(Side::kServer, kOffer, MakeAesGcm));
    for (int tick = 0; tick < kTicks; ++tick) {
      RunServer();
      RunClient(tick);
    }
    return {client_.stats().snapshots, connection_.datagram_stats().uses_datagrams,
            session_.ending() || !connection_.status().ok()};
  }

 private:
  TimeSpan now() const { return world_.state().now(); }

  void RunServer() {
    RunTicks(world_, 1);
    const WorldState& state = world_.state();
    const HostTime time = ToHostTime(now());
    const auto emit = [&](const DatagramAddress&, std::string_view packet) { down_.Send(packet); };
    session_.SetWorld({state.shared_content(), {1, state.frame()}, state.tick(), time + HostTime(1)});
    for (const std::string& packet : up_.Take())
      lane_->ReceiveDatagram({}, packet, [](const DatagramAddress&) { return uint64_t{42}; }, time, emit);
    for (ClientMessage& message : std::exchange(requests_, {})) lane_->Receive(std::move(message), time);
    if (const auto order = session_.TakeOrder(session_.world().version, 0, time)) {
      publisher_.SetState(state, 1);
      session_.Deliver(*session_.maker().Make(*order, publisher_, {}));
    }
    while (std::optional<Session::Action> action = lane_->NextAction(time)) {
      auto* const message = std::get_if<ServerMessage>(&*action);
      if (message == nullptr) continue;
      connection_.Receive(std::move(*message), now());
      lane_->OnWritten();
    }
    lane_->Flush(time, emit);
  }

  void RunClient(int tick) {
    for (const std::string& packet : down_.Take()) connection_.ReceiveDatagram(packet, now());
    connection_.Update(now());
    client_.SetView({.radius = Fixed(tick + 1)});
    requests_ = connection_.TakeOutgoing(now());
    connection_.SendDatagrams(now(), [&](std::string_view packet) { up_.Send(packet); });
  }

  std::string_view choices_;
  Wire up_{Side::kClient, choices_};
  Wire down_{Side::kServer, choices_};
  std::vector<ClientMessage> requests_;

  World world_ = MakeWorld();
  Publisher publisher_ = *Publisher::Create(world_.state().shared_content(), kNoPlainEncoder);
  Session session_{Timeouts(), HostTime()};
  std::optional<ServerLane> lane_;

  GhostSession client_{{.world = "w"}};
  Connection connection_{client_, {.make_cipher = MakeAesGcm}};
};

}  // namespace

LaneOutcome PlayOnHostileLane(std::string_view input) { return Match(input).Play(); }

}  // namespace tactus::test
