#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/c/core/games.h"
#include "clients/c/core/options.h"
#include "clients/c/core/source.h"
#include "sim/base/function_ref.h"
#include "sim/netplay/client/connection.h"
#include "sim/netplay/client/frame_session.h"
#include "sim/netplay/client/ghost_session.h"
#include "sim/netplay/client/relay_session.h"

namespace tactus::capi {

// A world on a server, over a socket that someone else opens, reads and writes: bytes and the time go in, and
// bytes come out. The methods for the socket are those of the tactus_socket functions.
class OnlineSource : public Source {
 public:
  // The options must outlive it. It reads their token and their servers for each stream.
  OnlineSource(const Games& games, const Options& options, ServerUrl home);
  // Call it once, first. It fails for options that cannot work.
  Status Start();

  Status Update(TimeSpan now) override;
  Status Leave() override;
  netplay::DrawnWorld drawn() const override { return session_->drawn(); }
  const News& news() const override { return session_->news(); }
  std::vector<netplay::CommandOutcome> TakeOutcomes() override;
  tactus_status status() const override;
  tactus_stats stats() const override;
  const WorldState* confirmed_state() const override {
    return frames_ == nullptr ? nullptr : frames_->confirmed_state();
  }
  Status SetInput(std::optional<PlayerId> player, const RecordValue& input) override;
  Result<uint64_t> SendCommand(std::optional<PlayerId> player, const RecordValue& command) override;
  void SetView(const View& view);
  const netplay::PlayLimits& limits() const { return session_->limits(); }
  // Fails unless it is a relay client that has joined.
  Result<netplay::RelaySession*> relay() const;

  // For a source with a socket of its own: sends what the session has, and with KeepAlive also takes what has
  // come.
  virtual void Flush() {}
  virtual void KeepAlive(TimeSpan /*now*/) {}
  virtual bool is_hosted() const { return true; }

  tactus_socket_action NextAction(TimeSpan now, bool can_send);
  void Receive(std::string_view bytes, TimeSpan arrived);
  void ReceiveText(std::string_view text, TimeSpan arrived);
  void OnEnd(const Status& cause, TimeSpan now);

 protected:
  // Of the last TACTUS_SOCKET_OPEN.
  const ServerUrl& target() const { return target_; }
  const Options& options() const { return options_; }
  // As last given.
  TimeSpan now() const { return now_; }

  // For a source that can carry datagrams. With a cipher, each stream asks for a lane.
  virtual netplay::CipherMaker FindCipher() const { return nullptr; }
  // These are as in netplay::Connection, and count the bytes.
  void ReceiveDatagram(std::string_view packet, TimeSpan arrived);
  void SendDatagrams(TimeSpan now,
                     FunctionRef<void(const netplay::DatagramTarget&, std::string_view packet)> send);

 private:
  // As the program has been told.
  enum class Socket : uint8_t { kNone, kOpen, kLeaving };

  void StartSession();
  Status CheckPlayer(std::optional<PlayerId> player) const;
  // Empty if the attempt has ended already.
  std::optional<tactus_socket_action> Open(const netplay::Connection::Attempt& attempt, TimeSpan now);
  Status CheckTarget() const;
  bool wants_token() const;

  const Options& options_;
  const ServerUrl home_;
  std::string resume_token_;
  // The games that the world may be of. The first is being tried.
  std::deque<std::shared_ptr<const Game>> candidates_;
  // What the server said to the library's own game, if another is being tried.
  Status first_refusal_;

  std::unique_ptr<netplay::ClientSession> session_;
  // One of these is the session.
  netplay::GhostSession* ghosts_ = nullptr;
  netplay::FrameSession* frames_ = nullptr;
  netplay::RelaySession* relay_ = nullptr;
  std::unique_ptr<netplay::Connection> connection_;
  // Those that the last Update took from the session.
  std::vector<netplay::CommandOutcome> outcomes_;
  TimeSpan now_;

  Socket socket_ = Socket::kNone;
  ServerUrl target_;
  // That of the last stream.
  std::string token_;
  std::vector<netplay::ClientMessage> outgoing_;
  size_t next_outgoing_ = 0;
  // What the last action points to.
  std::string action_bytes_;
  int64_t bytes_received_ = 0;
  int64_t bytes_sent_ = 0;
};

}  // namespace tactus::capi
