#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "boost/asio/any_completion_handler.hpp"
#include "boost/asio/async_result.hpp"
#include "boost/asio/buffer.hpp"
#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/beast/core/buffers_range.hpp"
#include "boost/beast/core/role.hpp"
#include "boost/container/static_vector.hpp"
#include "services/web/connection_table.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming)
}  // namespace boost::asio::ssl

namespace tactus::web {

class Socket;

using Deadline = std::chrono::steady_clock::time_point;
using Executor = boost::asio::io_context::executor_type;
using IoError = boost::system::error_code;
using TlsContext = std::shared_ptr<boost::asio::ssl::context>;

// A thread, and the sockets that it serves. Stop it and join it before it is destroyed.
class Loop {
 public:
  Executor executor() { return context_.get_executor(); }

  // From any thread. Closes idle sockets now, and the rest at the deadline.
  void Stop(Deadline deadline);
  // Returns once every socket has gone.
  void Join() { thread_.join(); }

 private:
  friend class Socket;

  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<Executor> until_stopped_{executor()};
  absl::flat_hash_set<Socket*> sockets_;
  Deadline stop_deadline_ = Deadline::max();
  std::thread thread_{[this] { context_.run(); }};
};

// A connection, with TLS or without, as a stream for Beast. Handlers lose their types here, so that Beast's
// templates are compiled once and TLS's once. It must outlast its operations, and is for its loop's thread,
// except for TryWrite.
class Socket : public std::enable_shared_from_this<Socket> {
 public:
  using executor_type = boost::asio::any_io_executor;
  using Done = boost::asio::any_completion_handler<void(IoError)>;

  // `tls` is null for plain text. `place` is its place among the server's connections.
  Socket(Loop& loop, boost::asio::ip::tcp::socket tcp, TlsContext tls,
         std::unique_ptr<ConnectionTable::Place> place);
  ~Socket();

  Loop& loop() const { return loop_; }
  ConnectionTable::Place& place() { return *place_; }

  void Handshake(Done done);
  // Says that nothing more will be sent, and discards what comes until the peer closes too. To close with
  // bytes unread would reset the connection, and the peer could lose what it was last sent.
  void Linger(Done done);
  // Makes every operation fail.
  void Close();
  // Each replaces the last. With an idle one, it also closes as soon as the server stops or a new connection
  // needs its place.
  void CloseAfter(std::chrono::milliseconds timeout, bool idle = false);
  void KeepOpen() { CloseAt(Deadline::max()); }
  // Whether either side has closed it. It reads nothing.
  bool IsBroken();

  // From any thread: writes as much of `head` and then `tail` as the kernel takes at once, and returns how
  // much that was. It is nothing with TLS, after an error, or while the loop is writing. If it is only a
  // part, the caller must pass the rest to WriteRest, and other writes wait for that.
  size_t TryWrite(std::string_view head, std::string_view tail);
  void WriteRest(std::string_view head, std::string_view tail, Done done);

  // NOLINTBEGIN(readability-identifier-naming): Asio and Beast look for these names.
  executor_type get_executor() { return tcp_.get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    boost::asio::mutable_buffer first;
    for (const boost::asio::mutable_buffer buffer : boost::beast::buffers_range_ref(buffers)) {
      if (first.size() == 0) first = buffer;
    }
    Read(first, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Pieces pieces;
    for (const boost::asio::const_buffer buffer : boost::beast::buffers_range_ref(buffers)) {
      if (buffer.size() != 0 && pieces.size() < pieces.capacity()) pieces.push_back(buffer);
    }
    Write(pieces, std::forward<Handler>(handler));
  }

  template <class Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, Socket& socket, Handler&& handler) {
    socket.Linger(std::forward<Handler>(handler));
  }
  friend void beast_close_socket(Socket& socket) { socket.Close(); }
  // NOLINTEND(readability-identifier-naming)

 private:
  friend class Loop;
  struct Tls;
  using Moved = boost::asio::any_completion_handler<void(IoError, size_t)>;
  using Pieces = boost::container::static_vector<boost::asio::const_buffer, 24>;

  struct HeldWrite {
    Pieces pieces;
    Moved done;
  };

  void Read(boost::asio::mutable_buffer buffer, Moved done);
  void Write(const Pieces& pieces, Moved done);
  // Makes TryWrite write nothing from now on.
  void EndDirectWrites();
  void Discard(Done done);
  void CloseAt(Deadline deadline);

  Loop& loop_;
  const std::unique_ptr<ConnectionTable::Place> place_;
  boost::asio::ip::tcp::socket tcp_;
  std::unique_ptr<Tls> tls_;
  boost::asio::steady_timer timer_;
  bool idle_ = false;
  // A write that waits for WriteRest.
  std::unique_ptr<HeldWrite> held_;

  // Held through TryWrite, so that the descriptor is not closed under it. It guards the rest.
  std::mutex write_mutex_;
  // Empty once TryWrite may not use it.
  std::optional<int> direct_descriptor_;
  // Those that have begun on the loop, and whose handlers have not returned.
  int loop_writes_ = 0;
  bool owes_rest_ = false;
};

}  // namespace tactus::web
