#include "clients/c/websocket/transport.h"

#include <boost/asio/write.hpp>
#include <chrono>
#include <tuple>

namespace tactus::capi {
namespace {

// An address that has not answered by then gets the next one as a rival, as in RFC 8305.
constexpr std::chrono::milliseconds kAttemptDelay(250);

// Empty for a name.
std::string AddressBytes(const std::string& host) {
  Transport::Error error;
  const asio::ip::address address = asio::ip::make_address(host, error);
  const auto as_text = [](const auto& bytes) { return std::string(bytes.begin(), bytes.end()); };
  if (error) return "";
  return address.is_v4() ? as_text(address.to_v4().to_bytes()) : as_text(address.to_v6().to_bytes());
}

}  // namespace

Transport::Transport(asio::io_context& io, RunBlocking run_blocking)
    : io_(io), run_blocking_(std::move(run_blocking)), stagger_(io), socket_(io) {}

void Transport::Open(TlsPeer peer, const std::string& port, bool tls, std::function<void(Status)> done) {
  opened_ = std::move(done);
  peer.address = AddressBytes(peer.host);
  Status status;
  Error error;
  run_blocking_([&] {
    if (tls) {
      Result<std::unique_ptr<Tls>> started = StartTls(peer);
      status = started.status();
      if (!status.ok()) return;
      tls_ = *std::move(started);
    }
    for (const auto& found :
         Tcp::resolver(io_).resolve(peer.host, port, Tcp::resolver::numeric_service, error))
      addresses_.push_back(found.endpoint());
  });
  if (!status.ok()) return opened_(status);
  if (addresses_.empty()) return opened_(Explain(error).Within("cannot look its name up"));
  DialNext();
}

void Transport::DialNext() {
  if (next_address_ == addresses_.size()) return;
  const auto attempt = attempts_.emplace(attempts_.end(), io_);
  attempt->async_connect(addresses_[next_address_++],
                         [this, attempt](const Error& error) { OnDialed(attempt, error); });
  stagger_.expires_after(kAttemptDelay);
  stagger_.async_wait([this](const Error& error) {
    if (!error) DialNext();
  });
}

void Transport::OnDialed(std::list<Tcp::socket>::iterator attempt, const Error& error) {
  // A rival has won.
  if (attempts_.empty()) return;
  if (error) {
    attempts_.erase(attempt);
    DialNext();
    if (attempts_.empty()) opened_(Explain(error));
    return;
  }
  socket_ = std::move(*attempt);
  attempts_.clear();
  next_address_ = addresses_.size();
  Error ignored;
  std::ignore = socket_.set_option(Tcp::no_delay(true), ignored);
  tls_ != nullptr ? ShakeHands() : opened_({});
}

void Transport::ShakeHands() {
  Result<bool> over = Status(ErrorCode::kCancelled, "it is no longer wanted");
  run_blocking_([&] { over = tls_->Handshake(); });
  if (!over.ok()) return opened_(over.status());
  // What is left to send then goes with the first write.
  if (*over) return opened_({});
  writing_.clear();
  Write([this](const Error&, size_t) {
    Receive([this](const Error& error, size_t) {
      error ? opened_(Explain(error).Within("in the TLS handshake")) : ShakeHands();
    });
  });
}

void Transport::Close() {
  Error ignored;
  // Wine's close leaves a blocked write pending, and the io_context's destructor would wait for it for ever.
  std::ignore = socket_.cancel(ignored);
  std::ignore = socket_.close(ignored);
}

std::string Transport::PeerAddress() const {
  Error error;
  const Tcp::endpoint peer = socket_.remote_endpoint(error);
  return error ? std::string() : peer.address().to_string();
}

Status Transport::Explain(const Error& error) const {
  if (!tls_failure_.ok()) return tls_failure_;
  if (error == asio::error::eof) return Unavailable("the server closed the connection");
  // Windows words its errors in the user's code page, which need not be UTF-8.
  std::string cause = error.message();
  std::erase_if(cause, [](char c) { return c < ' ' || c > '~'; });
  if (error.category() == boost::system::system_category())
    cause += " (error " + std::to_string(error.value()) + ")";
  return Unavailable(std::move(cause));
}

void Transport::Read(asio::mutable_buffer into, Done done) {
  if (tls_ == nullptr) return socket_.async_read_some(into, std::move(done));
  if (plain_taken_ == plain_.size() && tls_failure_.ok()) {
    plain_.clear();
    plain_taken_ = 0;
    tls_failure_ = tls_->Decrypt(plain_);
  }
  // What came before a failure is still given, since the server's last message says why it ends.
  const size_t size = plain_.copy(static_cast<char*>(into.data()), into.size(), plain_taken_);
  plain_taken_ += size;
  if (size > 0 || into.size() == 0) return Post(std::move(done), {}, size);
  if (!tls_failure_.ok()) return Post(std::move(done), asio::error::connection_aborted, 0);
  Receive([this, into, done = std::move(done)](const Error& error, size_t) mutable {
    error ? done(error, 0) : Read(into, std::move(done));
  });
}

void Transport::Receive(Done done) {
  socket_.async_read_some(asio::buffer(chunk_),
                          [this, done = std::move(done)](const Error& error, size_t size) mutable {
                            tls_->received.append(chunk_.data(), size);
                            done(error, size);
                          });
}

// A write never fails. The reader comes to the same error, after the server's last message, which says why.
void Transport::Write(Done done) {
  const size_t size = writing_.size();
  if (tls_ != nullptr) {
    if (size > 0 && tls_failure_.ok()) {
      tls_failure_ = tls_->Encrypt(writing_);
      if (!tls_failure_.ok()) Close();
    }
    writing_.swap(tls_->to_send);
    tls_->to_send.clear();
  }
  asio::async_write(socket_, asio::buffer(writing_),
                    [size, done = std::move(done)](const Error&, size_t) mutable { done(Error(), size); });
}

void Transport::Post(Done done, const Error& error, size_t size) {
  asio::post(io_, [error, size, done = std::move(done)]() mutable { done(error, size); });
}

}  // namespace tactus::capi
