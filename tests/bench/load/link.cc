#include "tests/bench/load/link.h"

#include <optional>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::bench {
namespace {

class StreamLink final : public Link {
 public:
  StreamLink(Protocol protocol, int port) : wire_(protocol, port) {}

  std::vector<int> sockets() const override { return {wire_.socket()}; }

  void Send(netplay::ClientMessage message) override {
    std::string bytes;
    netplay::EncodeRequest(message, bytes);
    wire_.Send(bytes);
  }

  size_t Receive(int /*socket*/, Take take) override {
    return wire_.Receive([take](std::string_view bytes) {
      const Result<std::optional<netplay::ServerMessage>> message = netplay::DecodeResponse(bytes);
      CHECK(message.ok() && message->has_value());
      take(**message);
    });
  }

 private:
  Wire wire_;
};

}  // namespace

std::unique_ptr<Link> ConnectStream(Protocol protocol, int port) {
  return std::make_unique<StreamLink>(protocol, port);
}

}  // namespace tactus::bench
