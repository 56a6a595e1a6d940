#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "clients/cpp/connect_options.h"
#include "clients/cpp/play_stream.h"
#include "sim/netplay/client/client_session.h"

namespace tactus::internal {

// Carries a session's messages over one stream after another. The methods are as those of Client.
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
  const absl::Status& status() const { return status_; }
  bool connected() const { return status_.ok() && stream_ != nullptr && session_.welcomed(); }
  ClientStats stats() const;

 private:
  static constexpr TimeSpan kFirstPause = TimeSpan::Milliseconds(50);
  static constexpr TimeSpan kLongestPause = TimeSpan::Seconds(1);

  absl::Status Receive();
  // Gives the cause back unless it will try again.
  absl::Status Drop(const absl::Status& cause);

  netplay::ClientSession& session_;
  std::unique_ptr<Dialer> dialer_;
  ConnectOptions connect_;
  // Null between two attempts.
  std::unique_ptr<PlayStream> stream_;
  absl::Status status_;
  bool has_joined_ = false;
  // Before it first joins.
  int redirects_ = 0;

  // Since when it has had no working stream.
  std::optional<TimeSpan> lost_at_;
  TimeSpan next_dial_;
  TimeSpan pause_ = kFirstPause;
  // Of streams that are over.
  uint64_t bytes_received_ = 0;
  uint64_t bytes_sent_ = 0;
};

}  // namespace tactus::internal
