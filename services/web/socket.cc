#include "services/web/socket.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "boost/asio/post.hpp"
#include "boost/asio/ssl/stream.hpp"
#include "boost/asio/write.hpp"

namespace tactus::web {

namespace asio = boost::asio;
using asio::ip::tcp;

struct Socket::Tls {
  Tls(tcp::socket& tcp, TlsContext given) : context(std::move(given)), stream(tcp, *context) {}

  TlsContext context;
  asio::ssl::stream<tcp::socket&> stream;
};

void Loop::Stop(Deadline deadline) {
  asio::post(context_, [this, deadline] {
    stop_deadline_ = deadline;
    for (Socket* socket : sockets_) socket->CloseAt(socket->timer_.expiry());
    until_stopped_.reset();
  });
}

Socket::Socket(Loop& loop, tcp::socket tcp, TlsContext tls, std::unique_ptr<ConnectionTable::Place> place)
    : loop_(loop),
      place_(std::move(place)),
      tcp_(std::move(tcp)),
      tls_(tls == nullptr ? nullptr : std::make_unique<Tls>(tcp_, std::move(tls))),
      timer_(tcp_.get_executor(), Deadline::max()) {
  IoError ignored;
  std::ignore = tcp_.set_option(tcp::no_delay(true), ignored);
  if (tls_ == nullptr) direct_descriptor_ = tcp_.native_handle();
  loop_.sockets_.insert(this);
}

Socket::~Socket() { loop_.sockets_.erase(this); }

void Socket::Handshake(Done done) {
  if (tls_ == nullptr) return std::move(done)(IoError());
  tls_->stream.async_handshake(asio::ssl::stream_base::server, std::move(done));
}

void Socket::Read(asio::mutable_buffer buffer, Moved done) {
  if (tls_ == nullptr) return tcp_.async_read_some(buffer, std::move(done));
  tls_->stream.async_read_some(buffer, std::move(done));
}

void Socket::Write(const Pieces& pieces, Moved done) {
  if (tls_ != nullptr) return tls_->stream.async_write_some(pieces, std::move(done));
  {
    const std::lock_guard lock(write_mutex_);
    if (owes_rest_) {
      held_ = std::make_unique<HeldWrite>(HeldWrite{pieces, std::move(done)});
      return;
    }
    ++loop_writes_;
  }
  tcp_.async_write_some(
      pieces, [self = shared_from_this(), done = std::move(done)](IoError error, size_t bytes) mutable {
        // First, since the handler of a short write starts the next, and TryWrite must not come between them.
        std::move(done)(error, bytes);
        const std::lock_guard lock(self->write_mutex_);
        --self->loop_writes_;
      });
}

size_t Socket::TryWrite(std::string_view head, std::string_view tail) {
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  std::array pieces = {iovec{const_cast<char*>(head.data()), head.size()},
                       iovec{const_cast<char*>(tail.data()), tail.size()}};
  const msghdr both{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  const std::lock_guard lock(write_mutex_);
  if (!direct_descriptor_ || loop_writes_ > 0 || owes_rest_) return 0;
  // The kernel has less to copy and check for send than for sendmsg.
  const ssize_t sent = tail.empty() ? send(*direct_descriptor_, head.data(), head.size(), kFlags)
                                    : sendmsg(*direct_descriptor_, &both, kFlags);
  if (sent <= 0) return 0;
  owes_rest_ = std::cmp_less(sent, head.size() + tail.size());
  return static_cast<size_t>(sent);
}

void Socket::WriteRest(std::string_view head, std::string_view tail, Done done) {
  asio::async_write(
      tcp_, std::array{asio::buffer(head), asio::buffer(tail)},
      [self = shared_from_this(), done = std::move(done)](IoError error, size_t /*bytes*/) mutable {
        // Nothing may follow half of a message.
        if (error) self->Close();
        {
          const std::lock_guard lock(self->write_mutex_);
          self->owes_rest_ = false;
        }
        if (const std::unique_ptr<HeldWrite> held = std::move(self->held_))
          self->Write(held->pieces, std::move(held->done));
        std::move(done)(error);
      });
}

void Socket::EndDirectWrites() {
  const std::lock_guard lock(write_mutex_);
  direct_descriptor_.reset();
}

void Socket::Linger(Done done) {
  EndDirectWrites();
  auto finish = [this, done = std::move(done)](IoError error) mutable {
    std::ignore = tcp_.shutdown(tcp::socket::shutdown_send, error);
    Discard(std::move(done));
  };
  if (tls_ == nullptr) return finish({});
  // So that it sends its own notice, and does not wait for the peer's.
  SSL* const ssl = tls_->stream.native_handle();
  SSL_set_shutdown(ssl, SSL_get_shutdown(ssl) | SSL_RECEIVED_SHUTDOWN);
  tls_->stream.async_shutdown(std::move(finish));
}

void Socket::Discard(Done done) {
  thread_local std::array<char, 16 << 10> bin;
  tcp_.async_read_some(asio::buffer(bin), [this, done = std::move(done)](IoError error, size_t) mutable {
    if (!error) return Discard(std::move(done));
    Close();
    std::move(done)(IoError());
  });
}

void Socket::Close() {
  EndDirectWrites();
  IoError ignored;
  std::ignore = tcp_.close(ignored);
}

void Socket::CloseAfter(std::chrono::milliseconds timeout, bool idle) {
  idle_ = idle;
  if (idle) {
    place_->MarkIdle([weak = weak_from_this(), executor = loop_.executor()] {
      asio::post(executor, [weak] {
        if (const std::shared_ptr<Socket> socket = weak.lock()) socket->Close();
      });
    });
  }
  CloseAt(std::chrono::steady_clock::now() + timeout);
}

void Socket::CloseAt(Deadline deadline) {
  if (deadline == Deadline::max()) idle_ = false;
  if (idle_ && loop_.stop_deadline_ != Deadline::max()) return Close();
  timer_.expires_at(std::min(deadline, loop_.stop_deadline_));
  timer_.async_wait([weak = weak_from_this()](IoError /*error*/) {
    // A wait that has just ended can no longer be cancelled, so the time decides.
    const std::shared_ptr<Socket> socket = weak.lock();
    if (socket != nullptr && socket->timer_.expiry() <= std::chrono::steady_clock::now()) socket->Close();
  });
}

bool Socket::IsBroken() {
  pollfd descriptor{.fd = tcp_.native_handle(), .events = POLLRDHUP};
  return !tcp_.is_open() || poll(&descriptor, 1, /*timeout=*/0) > 0;
}

}  // namespace tactus::web
