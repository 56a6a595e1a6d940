#include "tests/bench/load/udp_floor.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "tests/bench/ghosts/bare_grpc.h"

namespace tactus::bench {
namespace {

using Packet = std::array<uint8_t, FloorCipher::kMaxPacketBytes>;

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// The packets of one recvmmsg or sendmmsg.
struct Batch {
  static constexpr size_t kCapacity = 64;

  Batch() {
    for (size_t i = 0; i < kCapacity; ++i) {
      pieces[i] = {packets[i].data(), packets[i].size()};
      headers[i].msg_hdr = {.msg_name = &addresses[i],
                            .msg_namelen = sizeof(sockaddr_in),
                            .msg_iov = &pieces[i],
                            .msg_iovlen = 1};
    }
  }

  std::array<Packet, kCapacity> packets{};
  std::array<sockaddr_in, kCapacity> addresses{};
  std::array<iovec, kCapacity> pieces{};
  std::array<mmsghdr, kCapacity> headers{};
};

class FloorServer {
 public:
  FloorServer() {
    sockaddr_in address = Loopback(0);
    socklen_t size = sizeof(address);
    const int buffer_bytes = 4 << 20;
    PCHECK(setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof(buffer_bytes)) == 0);
    PCHECK(bind(socket_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    PCHECK(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    port_ = ntohs(address.sin_port);
  }

  int port() const { return port_; }

  [[noreturn]] void Serve(int tick_rate) {
    const std::chrono::nanoseconds period =
        std::chrono::nanoseconds(std::chrono::seconds(1)) / tick_rate / kPhases;
    auto next = std::chrono::steady_clock::now();
    for (size_t phase = 0;; phase = (phase + 1) % kPhases) {
      next += period;
      ReceiveUntil(next);
      for (size_t match = phase; match < matches_.size(); match += kPhases) Tick(matches_[match]);
    }
  }

 private:
  // Matches tick at this many times within a tick's length.
  static constexpr int kPhases = 8;
  static constexpr int kMaxSilentTicks = 15;

  struct Peer {
    FloorCipher cipher;
    sockaddr_in address{};
    size_t update_bytes = 0;
    int silent_ticks = 0;
  };
  using Match = std::vector<std::optional<Peer>>;

  // It looks once even if the time has passed.
  void ReceiveUntil(std::chrono::steady_clock::time_point end) {
    do {
      const auto left = std::max(end - std::chrono::steady_clock::now(), std::chrono::nanoseconds());
      const timespec timeout{.tv_nsec = left.count()};
      pollfd readable{.fd = socket_, .events = POLLIN};
      if (ppoll(&readable, 1, &timeout, nullptr) <= 0) continue;
      const int count = recvmmsg(socket_, in_.headers.data(), Batch::kCapacity, MSG_DONTWAIT, nullptr);
      for (int i = 0; i < count; ++i) Take(in_.packets[i], in_.headers[i].msg_len, in_.addresses[i]);
      Flush();
    } while (std::chrono::steady_clock::now() < end);
  }

  void Take(Packet& packet, size_t size, const sockaddr_in& from) {
    FloorCipher::Head head;
    std::memcpy(&head, packet.data(), sizeof(head));
    matches_.resize(std::max<size_t>(matches_.size(), head.match + 1));
    Match& match = matches_[head.match];
    match.resize(std::max<size_t>(match.size(), head.seat + 1));
    std::optional<Peer>& peer = match[head.seat];
    if (head.number == 0) peer = Peer{FloorCipher({head.match, head.seat, /*from_server=*/1}), from};
    if (!peer) return;
    const std::string_view message = peer->cipher.Open(packet.data(), size);
    peer->silent_ticks = 0;
    if (head.number == 0) peer->update_bytes = std::stoul(std::string(message));
    if (head.number == 0 || message.size() == kBarePingBytes) Queue(*peer, message);
  }

  void Tick(Match& match) {
    for (std::optional<Peer>& peer : match) {
      if (!peer || ++peer->silent_ticks > kMaxSilentTicks) continue;
      // A packet that is full says that another follows.
      for (size_t sent = 0; sent <= peer->update_bytes; sent += filler_.size())
        Queue(*peer, std::string_view(filler_).substr(0, peer->update_bytes - sent));
    }
    Flush();
  }

  void Queue(Peer& peer, std::string_view message) {
    out_.addresses[queued_] = peer.address;
    out_.pieces[queued_].iov_len = peer.cipher.Seal(message, out_.packets[queued_].data());
    if (++queued_ == Batch::kCapacity) Flush();
  }

  void Flush() {
    if (queued_ > 0) PCHECK(sendmmsg(socket_, out_.headers.data(), queued_, 0) > 0);
    queued_ = 0;
  }

  const int socket_ = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const std::string filler_ = std::string(FloorCipher::kMaxMessageBytes, 'x');
  int port_ = 0;
  std::vector<Match> matches_;
  Batch in_;
  Batch out_;
  unsigned queued_ = 0;
};

}  // namespace

void ServeUdpFloor(int tick_rate, absl::FunctionRef<void(int port)> listening) {
  FloorServer server;
  listening(server.port());
  server.Serve(tick_rate);
}

FloorCipher::FloorCipher(Head first) : next_(first) {
  const std::array<uint8_t, 16> key{};
  CHECK(EVP_EncryptInit_ex(sealer_.get(), EVP_aes_128_gcm(), nullptr, key.data(), nullptr));
  CHECK(EVP_DecryptInit_ex(opener_.get(), EVP_aes_128_gcm(), nullptr, key.data(), nullptr));
}

size_t FloorCipher::Seal(std::string_view message, uint8_t* packet) {
  std::memcpy(packet, &next_, sizeof(Head));
  ++next_.number;
  uint8_t* const body = packet + sizeof(Head);
  int size = 0;
  CHECK(EVP_EncryptInit_ex(sealer_.get(), nullptr, nullptr, nullptr, packet));
  CHECK(EVP_EncryptUpdate(sealer_.get(), body, &size, reinterpret_cast<const uint8_t*>(message.data()),
                          static_cast<int>(message.size())));
  CHECK(EVP_EncryptFinal_ex(sealer_.get(), body + message.size(), &size));
  CHECK(EVP_CIPHER_CTX_ctrl(sealer_.get(), EVP_CTRL_AEAD_GET_TAG, kTagBytes, body + message.size()));
  return sizeof(Head) + message.size() + kTagBytes;
}

std::string_view FloorCipher::Open(uint8_t* packet, size_t size) {
  CHECK_GE(size, sizeof(Head) + kTagBytes);
  uint8_t* const body = packet + sizeof(Head);
  const size_t length = size - sizeof(Head) - kTagBytes;
  int opened = 0;
  CHECK(EVP_DecryptInit_ex(opener_.get(), nullptr, nullptr, nullptr, packet));
  CHECK(EVP_DecryptUpdate(opener_.get(), body, &opened, body, static_cast<int>(length)));
  CHECK(EVP_CIPHER_CTX_ctrl(opener_.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes, body + length));
  CHECK(EVP_DecryptFinal_ex(opener_.get(), body + length, &opened));
  return {reinterpret_cast<const char*>(body), length};
}

FloorSocket::FloorSocket(int port, int match, int seat, size_t update_bytes)
    : socket_(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)),
      cipher_({static_cast<uint16_t>(match), static_cast<uint16_t>(seat)}) {
  const sockaddr_in server = Loopback(port);
  PCHECK(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof(server)) == 0);
  // Its first packet is sent again until the server answers, since a burst of joins can overrun a socket.
  Packet packet;
  const size_t size = cipher_.Seal(std::to_string(update_bytes), packet.data());
  pollfd answered{.fd = socket_, .events = POLLIN};
  do {
    PCHECK(send(socket_, packet.data(), size, 0) > 0);
  } while (poll(&answered, 1, /*timeout=*/100) <= 0);
}

FloorSocket::~FloorSocket() { close(socket_); }

void FloorSocket::Send(std::string_view message) {
  Packet packet;
  PCHECK(send(socket_, packet.data(), cipher_.Seal(message, packet.data()), 0) > 0);
}

size_t FloorSocket::Receive(absl::FunctionRef<void(std::string_view)> take) {
  Packet packet;
  const ssize_t size = recv(socket_, packet.data(), packet.size(), 0);
  PCHECK(size > 0);
  const std::string_view message = cipher_.Open(packet.data(), size);
  if (message.size() < FloorCipher::kMaxMessageBytes) take(message);
  return size;
}

}  // namespace tactus::bench
