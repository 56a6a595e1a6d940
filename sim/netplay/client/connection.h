#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/math/random.h"
#include "sim/math/time_span.h"
#include "sim/netplay/client/client_session.h"
#include "sim/netplay/datagrams/cipher.h"

namespace tactus::netplay {

class ClientLane;

// How a client's datagram lane is doing.
struct DatagramStats {
  // Whether its messages go by datagram at present, and not on the stream.
  bool uses_datagrams = false;
  // The share of its last few hundred datagrams that did not arrive, from 0 to 1.
  Fixed datagram_loss;
  // How often datagrams stopped getting through, so that play went back to the stream.
  uint64_t fallbacks = 0;
};

struct ConnectionOptions {
  // For the first state.
  TimeSpan timeout = TimeSpan::Seconds(30);
  // How long it tries to resume a broken stream, or 0 for never. This can be longer than the world holds a
  // seat, since a server that was down holds its seats from when it comes back, and refuses one that is lost.
  TimeSpan reconnect_for = TimeSpan::Minutes(5);
  // The host can get a new token, so it resumes after one has expired.
  bool renews_token = false;
  // Whether the host can go to the server with this HOST:PORT. Null for any.
  std::function<bool(std::string_view address)> can_follow;
  // For the jitter of its pauses. It must differ between clients.
  uint64_t seed = 0;
  // With a cipher, each stream asks for a datagram lane. The host must then use the methods for datagrams.
  CipherMaker make_cipher = nullptr;
};

// Whether the server has refused a client because the world is of another game than the client's.
bool IsOtherGame(const Status& refusal);

// Carries a session over one stream after another, with no socket and no clock. It decides when to open a
// stream, where, and when to give one up. The host does the opening, and passes on what comes.
//
// Each frame: pass on what has come, Poll, close the stream unless has_stream(), Update, and TakeOutgoing.
class Connection {
 public:
  // The pause between two attempts grows by a third, from the first to the longest. It grows no faster
  // because a world is often on another server within a fraction of a second. Each is cut by up to half at
  // random, so that the clients of a server that restarts do not all come back at once.
  static constexpr TimeSpan kFirstPause = TimeSpan::Milliseconds(20);
  static constexpr TimeSpan kLongestPause = TimeSpan::Seconds(1);
  // How long an attempt to resume waits for any answer.
  static constexpr TimeSpan kAttemptTimeout = TimeSpan::Seconds(10);
  // A program that has not polled for this long gets as long again to pass on what has come.
  static constexpr TimeSpan kLongestGap = TimeSpan::Seconds(2);

  // A stream to open, in place of any other.
  struct Attempt {
    // The HOST:PORT of a server that was said to have the world. Empty for the client's first address.
    std::string address;
    bool token_was_refused = false;
  };

  // The session must outlive it. To resume, the session needs a resume token.
  Connection(ClientSession& session, ConnectionOptions options);
  ~Connection();

  // Acts on time-outs, and gives an attempt if one is due.
  std::optional<Attempt> Poll(TimeSpan now);
  // When Poll or TakeOutgoing can next have something to give, unless a message comes first.
  TimeSpan NextDue(TimeSpan now) const;

  // These three are for the stream of the last attempt, and do nothing unless has_stream().
  void Receive(ServerMessage message, TimeSpan arrived);
  void OnEnd(const Status& cause, TimeSpan now);
  std::vector<ClientMessage> TakeOutgoing(TimeSpan now);

  // Where the present stream's datagrams go. Null while it has no lane. Use a new socket for each stream.
  const DatagramTarget* datagram_target() const;
  void ReceiveDatagram(std::string_view packet, TimeSpan arrived);
  // Calls `send` with each packet that is due. Call it after TakeOutgoing, and even while the stream is busy.
  void SendDatagrams(TimeSpan now, FunctionRef<void(std::string_view packet)> send);
  DatagramStats datagram_stats() const;

  // Moves the session on, and gives status(). The first Update after the server has ended the stream, or the
  // client has left, still shows all that came before. After that it only clears the session's news.
  const Status& Update(TimeSpan now);
  // Ends it, and gives the last messages to send before the stream is closed to leave.
  std::vector<ClientMessage> Leave(TimeSpan now);
  // Ends it for good, unless it has ended.
  void Fail(Status cause);

  // An error once the client is out for good.
  const Status& status() const { return status_; }
  // Why the last stream ended, until another has its Welcome.
  const Status& last_break() const { return last_break_; }
  bool has_stream() const { return has_stream_; }
  // It has had its first state.
  bool has_joined() const { return has_joined_; }
  bool connected() const { return has_stream_ && session_.welcomed(); }

 private:
  Status Deliver(ServerMessage message, TimeSpan arrived);
  bool TriesAgain(const Status& cause, bool redirected, TimeSpan now);
  bool IsStreamDead(TimeSpan now) const;

  ClientSession& session_;
  ConnectionOptions options_;
  Random random_;
  // Of the last stream. Null without a cipher.
  std::unique_ptr<ClientLane> lane_;
  // Of the lanes before it.
  uint64_t past_fallbacks_ = 0;
  Status status_;
  Status last_break_;
  bool has_stream_ = false;
  bool has_joined_ = false;
  std::optional<TimeSpan> started_at_;
  // Of the present stream's opening, or its last message.
  TimeSpan last_heard_;
  std::optional<TimeSpan> last_poll_;
  // Each silence is excused only once.
  std::optional<TimeSpan> excused_until_;
  bool owes_update_ = false;

  // Since when it has had no working stream.
  std::optional<TimeSpan> lost_at_;
  TimeSpan next_attempt_ = TimeSpan::Min();
  TimeSpan pause_ = kFirstPause;
  // Before its first Welcome.
  int redirects_ = 0;
  // The last server that was said to have the world, and the one to try next. Each is as in Attempt.
  std::string owner_;
  std::string address_;
};

}  // namespace tactus::netplay
