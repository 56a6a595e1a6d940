#include "clients/c/native/socket_source.h"

#include <chrono>
#include <optional>
#include <string>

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

void SocketSource::TakeMessages(TimeSpan now) {
  if (socket_ == nullptr) return;
  const std::optional<Status> end = socket_->Take(messages_);
  const auto taken = std::chrono::steady_clock::now();
  for (const WebSocket::Message& message : messages_) {
    // The program's clock can be another than the socket's, so only a message's age carries over.
    const auto age = std::chrono::duration_cast<std::chrono::microseconds>(taken - message.arrived);
    const TimeSpan arrived = now - TimeSpan::Milliseconds(age.count()) / 1000;
    if (message.is_text) {
      ReceiveText(message.bytes, arrived);
    } else {
      Receive(message.bytes, arrived);
    }
  }
  messages_.clear();
  if (!end) return;
  OnEnd(*end, now);
  socket_ = nullptr;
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
        socket_ = nullptr;
        break;
      case TACTUS_SOCKET_ABANDON:
        socket_ = nullptr;
        break;
      default:
        return status;
    }
  }
}

}  // namespace tactus::capi
