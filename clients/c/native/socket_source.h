#pragma once

#include <memory>
#include <vector>

#include "clients/c/core/online_source.h"
#include "clients/c/websocket/websocket.h"

namespace tactus::capi {

// A world on a server, over the library's own WebSocket. It drives that just as a program drives its own.
class SocketSource final : public OnlineSource {
 public:
  using OnlineSource::OnlineSource;

  Status Update(TimeSpan now) override;
  Status Leave() override;
  void Flush() override { static_cast<void>(Act(now())); }
  void KeepAlive(TimeSpan now) override;
  bool is_hosted() const override { return false; }

 private:
  void TakeMessages(TimeSpan now);
  // Does all that the core asks of the socket. An error is that of leaving.
  Status Act(TimeSpan now);

  // Null between two streams.
  std::unique_ptr<WebSocket> socket_;
  std::vector<WebSocket::Message> messages_;
};

}  // namespace tactus::capi
