#include "clients/c/native/socket_source.h"

#include <chrono>
#include <optional>
#include <string>

#include "clients/c/system/cipher.h"

namespace tactus::capi {

Status SocketSource::Update(TimeSpan now) {
  TakeMessages(now);
  Status status = OnlineSource::Update(now);
  Flush();
  return status;
}

void SocketSource::KeepAlive(TimeSpan now) {
  TakeMessages(now);
  static_cast<void>(Act(now));
}

Status SocketSource::Leave() {
  const Status status = OnlineSource::Leave();
  const Status closed = Act(now());
  return status.ok() ? closed : status;
}

netplay::CipherMaker SocketSource::FindCipher() const {
  return options().datagrams ? FindSystemCipher() : nullptr;
}

void SocketSource::TakeMessages(TimeSpan now) {
  using Clock = std::chrono::steady_clock;
  if (socket_ == nullptr) return;
  // The datagrams are taken first, so that none is passed on ahead of a message that came before it.
  if (udp_ != nullptr) udp_->Take(datagrams_);
  const std::optional<Status> end = socket_->Take(messages_);
  // The program's clock can be another than the sockets', so only a message's age carries over.
  const auto on_programs_clock = [now, taken = Clock::now()](Clock::time_point time) {
    const auto age = std::chrono::duration_cast<std::chrono::microseconds>(taken - time);
    return now - TimeSpan::Milliseconds(age.count()) / 1000;
  };

  // In the order that they came, since a snapshot by datagram is of use only at its place among the messages.
  auto datagram = datagrams_.begin();
  const auto receive_datagrams_before = [&](Clock::time_point time) {
    for (; datagram != datagrams_.end() && datagram->arrived < time; ++datagram)
      ReceiveDatagram(datagram->bytes, on_programs_clock(datagram->arrived));
  };
  for (const WebSocket::Message& message : messages_) {
    receive_datagrams_before(message.arrived);
    if (message.is_text) {
      ReceiveText(message.bytes, on_programs_clock(message.arrived));
    } else {
      Receive(message.bytes, on_programs_clock(message.arrived));
    }
  }
  receive_datagrams_before(Clock::time_point::max());
  messages_.clear();
  datagrams_.clear();
  if (!end) return;
  OnEnd(*end, now);
  CloseSockets();
}

Status SocketSource::Act(TimeSpan now) {
  Status status;
  while (true) {
    const tactus_socket_action action = NextAction(now, socket_ != nullptr && socket_->CanSend());
    switch (action.kind) {
      case TACTUS_SOCKET_OPEN:
        socket_ = OpenWebSocket({.tls = target().tls,
                                 .host = target().host,
                                 .port = target().port,
                                 .path = target().path,
                                 .token = action.token,
                                 .authorities = options().authorities});
        break;
      case TACTUS_SOCKET_SEND:
        socket_->Send(std::string(reinterpret_cast<const char*>(action.bytes), action.size));
        break;
      case TACTUS_SOCKET_LEAVE:
        status = socket_->Leave(std::chrono::seconds(1));
        CloseSockets();
        break;
      case TACTUS_SOCKET_ABANDON:
        CloseSockets();
        break;
      default:
        SendDatagrams(now, [this](const auto& to, std::string_view packet) { SendDatagram(to, packet); });
        return status;
    }
  }
}

void SocketSource::SendDatagram(const netplay::DatagramTarget& to, std::string_view packet) {
  if (udp_ == nullptr) {
    // Another look-up of the URL's host could give another server.
    const std::string host = to.host.empty() ? socket_->PeerAddress() : to.host;
    if (host.empty()) return;
    udp_ = std::make_unique<TimedUdpSocket>(host, static_cast<uint16_t>(to.port));
  }
  udp_->Send(packet);
}

void SocketSource::CloseSockets() {
  udp_ = nullptr;
  socket_ = nullptr;
}

}  // namespace tactus::capi
