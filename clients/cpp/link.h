#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "clients/cpp/connect_options.h"
#include "clients/cpp/play_stream.h"
#include "sim/netplay/client/client_session.h"
#include "sim/netplay/client/connection.h"

namespace tactus::internal {

// Opens and closes a session's streams when its netplay::Connection says so, and carries the messages. The
// methods are as those of Client.
class Link {
 public:
  // Gives the options a resume token if they need one.
  static void Prepare(netplay::SessionOptions& options, const ConnectOptions& connect);

  // The session must outlive it.
  Link(netplay::ClientSession& session, std::unique_ptr<Dialer> dialer, const ConnectOptions& connect);
  ~Link() { Close().IgnoreError(); }

  // The news of the Update that brings the first state is kept for the next.
  absl::Status AwaitFirstState();
  absl::Status Update();
  // Sends what the session has, if the stream has room.
  void Flush();
  void Wait(std::chrono::milliseconds timeout);
  absl::Status Close();

  // An error once the client is out for good.
  absl::Status status() const;
  bool connected() const { return connection_.connected(); }
  ClientStats stats() const;

 private:
  void Receive();
  // Opens a stream if one is due, and drops one that the connection has given up.
  void Poll();
  void DropStream();
  // Destroys the stream, and keeps its counts.
  void Retire();

  netplay::ClientSession& session_;
  std::unique_ptr<Dialer> dialer_;
  netplay::Connection connection_;
  // Null between two attempts.
  std::unique_ptr<PlayStream> stream_;
  // Of streams that are over.
  uint64_t bytes_received_ = 0;
  uint64_t bytes_sent_ = 0;
};

}  // namespace tactus::internal
