#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "clients/c/core/online_source.h"
#include "clients/c/native/timed_udp_socket.h"
#include "clients/c/websocket/websocket.h"

namespace tactus::capi {

// A world on a server, over the library's own WebSocket. It drives that just as a program drives its own,
// and has a UDP socket beside it for the stream's datagram lane.
class SocketSource final : public OnlineSource {
 public:
  using OnlineSource::OnlineSource;

  Status Update(TimeSpan now) override;
  Status Leave() override;
  void Flush() override { static_cast<void>(Act(now())); }
  void KeepAlive(TimeSpan now) override;
  bool is_hosted() const override { return false; }

 private:
  netplay::CipherMaker FindCipher() const override;
  // Passes on the messages and the datagrams that have come.
  void TakeMessages(TimeSpan now);
  // Does all that the core asks of the sockets. An error is that of leaving.
  Status Act(TimeSpan now);
  void SendDatagram(const netplay::DatagramTarget& to, std::string_view packet);
  void CloseSockets();

  // Null between two streams.
  std::unique_ptr<WebSocket> socket_;
  // Null until the stream's first datagram is sent.
  std::unique_ptr<TimedUdpSocket> udp_;
  // Reused.
  std::vector<WebSocket::Message> messages_;
  std::vector<TimedUdpSocket::Datagram> datagrams_;
};

}  // namespace tactus::capi
