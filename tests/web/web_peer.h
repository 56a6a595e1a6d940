// Blocking clients of the web port. A read that gets nothing for a minute fails the test.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "tactus/v1/play_service.pb.h"

namespace tactus::testing {

using HeaderMap = std::map<std::string, std::string>;

struct Route {
  // On 127.0.0.1.
  int port = 0;
  // PEM files. With an authority it uses TLS, and trusts only that.
  std::string authority;
  std::string certificate;
  std::string key;
};

// The PORT of anything that ends in :PORT.
int PortOf(std::string_view address);

struct Reply {
  // 0 if the connection ended first.
  int status = 0;
  // By name in lower case.
  HeaderMap headers;
  std::string body;

  friend std::ostream& operator<<(std::ostream& out, const Reply& reply) {
    return out << reply.status << " " << reply.body;
  }
};

// How a Play stream ended.
struct Ending {
  // -1 if the server sent no text.
  int code = -1;
  std::string message;
  // That of the close frame, or 0.
  int close_code = 0;

  friend std::ostream& operator<<(std::ostream& out, const Ending& ending) {
    return out << ending.code << " " << ending.message << ", closed with " << ending.close_code;
  }
};

// One connection.
class WebPeer {
 public:
  explicit WebPeer(const Route& route);
  ~WebPeer();

  void SendRaw(std::string_view bytes);
  // Adds Host and Content-Length, unless they are given.
  void SendRequest(std::string_view method, std::string_view path, HeaderMap headers = {},
                   std::string_view body = "");
  Reply ReadReply(bool has_body = true);
  Reply Ask(std::string_view method, std::string_view path, HeaderMap headers = {},
            std::string_view body = "");
  // `method` is as in "WorldService/GetWorld". The type is JSON unless it is given.
  Reply Call(std::string_view method, std::string_view body, HeaderMap headers = {});
  // Discards what comes, and gives its size.
  size_t ReadUntilClosed();

  // Asks for the Play WebSocket, with the right subprotocol unless another is given.
  Reply Upgrade(HeaderMap headers = {});
  void Send(const v1::PlayRequest& request) { SendBinary(request.SerializeAsString()); }
  // In frames of at most 4 KiB.
  void SendBinary(std::string_view bytes);
  void SendText(std::string_view text);
  void SendPing();
  // How many pongs have come with the messages so far.
  int pongs() const { return pongs_; }
  // Returns once the server has answered it and closed.
  void SendClose(int code);
  // Empty once the stream has ended.
  std::optional<v1::PlayResponse> Receive();
  Ending ReadToEnd();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
  Ending ending_;
  int pongs_ = 0;
};

}  // namespace tactus::testing
