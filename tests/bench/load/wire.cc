#include "tests/bench/load/wire.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"

namespace tactus::bench {
namespace {

constexpr size_t kReadBytes = 1 << 16;

size_t FromBigEndian(std::string_view bytes) {
  size_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

// RFC 9113.
namespace http2 {

enum Type : uint8_t {
  kData = 0,
  kHeaders = 1,
  kReset = 3,
  kSettings = 4,
  kPing = 6,
  kGoAway = 7,
  kWindow = 8
};
enum Flag : uint8_t { kAck = 1, kEndStream = 1, kEndHeaders = 4 };
constexpr size_t kHeadBytes = 9;
constexpr size_t kGrpcPrefixBytes = 5;
constexpr size_t kMaxPayloadBytes = 1 << 14;

std::string Frame(Type type, uint8_t flags, uint32_t stream, std::string_view payload) {
  CHECK_LE(payload.size(), kMaxPayloadBytes);
  return absl::StrCat(BigEndian(payload.size(), 3), BigEndian(type, 1), BigEndian(flags, 1),
                      BigEndian(stream, 4), payload);
}

std::string Header(std::string_view name, std::string_view value) {
  return absl::StrCat(BigEndian(name.size(), 2), name, BigEndian(value.size(), 1), value);
}

// The windows last for longer than any run.
std::string Opening(std::string_view path) {
  const std::string window = BigEndian(1 << 30, 4);
  constexpr int kInitialWindowSize = 4;
  const std::string headers = Header(":method", "POST") + Header(":scheme", "http") + Header(":path", path) +
                              Header(":authority", "localhost") + Header("te", "trailers") +
                              Header("content-type", "application/grpc");
  return absl::StrCat("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
                      Frame(kSettings, 0, 0, BigEndian(kInitialWindowSize, 2) + window),
                      Frame(kWindow, 0, 0, window), Frame(kHeaders, kEndHeaders, 1, headers));
}

}  // namespace http2

// RFC 6455.
namespace websocket {

// With the bit that ends a message.
enum Type : uint8_t { kBinary = 0x82, kPing = 0x89, kPong = 0x8A };
constexpr size_t kMaxPayloadBytes = 125;

// Its mask is zero.
std::string Frame(Type type, std::string_view payload) {
  CHECK_LE(payload.size(), kMaxPayloadBytes);
  return absl::StrCat(BigEndian(type, 1), BigEndian(0x80 | payload.size(), 1), BigEndian(0, 4), payload);
}

std::string Opening(int port, std::string_view path) {
  return absl::StrCat(
      "GET ", path, " HTTP/1.1\r\nHost: 127.0.0.1:", port,
      "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: tactus.v1\r\n\r\n");
}

}  // namespace websocket
}  // namespace

std::string BigEndian(uint64_t value, size_t size) {
  std::string bytes(size, '\0');
  for (; size > 0; value >>= 8) bytes[--size] = static_cast<char>(value);
  return bytes;
}

Wire::Wire(Protocol protocol, int port, std::string_view path)
    : protocol_(protocol), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in server{.sin_family = AF_INET,
                           .sin_port = htons(static_cast<uint16_t>(port)),
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  PCHECK(setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0);
  PCHECK(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof(server)) == 0);
  Write(protocol == Protocol::kGrpc ? http2::Opening(path) : websocket::Opening(port, path));
  if (protocol == Protocol::kGrpc) return;
  // A message can follow at once, and is for Receive.
  while (!unread_.ends_with("\r\n\r\n")) ReadMore(1);
  CHECK(unread_.starts_with("HTTP/1.1 101")) << unread_;
  unread_.clear();
}

Wire::~Wire() { close(socket_); }

void Wire::Send(std::string_view message) const {
  Write(protocol_ == Protocol::kWebSocket
            ? websocket::Frame(websocket::kBinary, message)
            : http2::Frame(http2::kData, 0, 1,
                           absl::StrCat(BigEndian(message.size(), http2::kGrpcPrefixBytes), message)));
}

size_t Wire::Receive(absl::FunctionRef<void(std::string_view)> take) {
  const size_t count = ReadMore(kReadBytes);
  std::string_view rest = unread_;
  for (size_t taken = 1; taken > 0; rest.remove_prefix(taken))
    taken = protocol_ == Protocol::kGrpc ? TakeHttp2Frame(rest, take) : TakeWebSocketFrame(rest, take);
  unread_.erase(0, unread_.size() - rest.size());
  return count;
}

void Wire::Write(std::string_view bytes) const {
  PCHECK(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
}

size_t Wire::ReadMore(size_t most) {
  std::array<char, kReadBytes> buffer;
  const ssize_t count = read(socket_, buffer.data(), most);
  PCHECK(count > 0) << "the server has closed a connection: " << unread_;
  unread_.append(buffer.data(), count);
  return count;
}

size_t Wire::TakeHttp2Frame(std::string_view bytes, absl::FunctionRef<void(std::string_view)> take) {
  const size_t size = http2::kHeadBytes + FromBigEndian(bytes.substr(0, 3));
  if (bytes.size() < size) return 0;
  const auto type = static_cast<http2::Type>(bytes[3]);
  const int flags = static_cast<uint8_t>(bytes[4]);
  const std::string_view payload = bytes.substr(http2::kHeadBytes, size - http2::kHeadBytes);
  CHECK(type != http2::kReset && type != http2::kGoAway &&
        (type != http2::kHeaders || (flags & http2::kEndStream) == 0))
      << "the server has ended a stream: " << payload;
  if ((type == http2::kSettings || type == http2::kPing) && (flags & http2::kAck) == 0)
    Write(http2::Frame(type, http2::kAck, 0, type == http2::kPing ? payload : ""));
  if (type == http2::kData) data_ += payload;
  while (data_.size() >= http2::kGrpcPrefixBytes) {
    const size_t length = FromBigEndian(std::string_view(data_).substr(1, 4));
    if (data_.size() < http2::kGrpcPrefixBytes + length) break;
    take(std::string_view(data_).substr(http2::kGrpcPrefixBytes, length));
    data_.erase(0, http2::kGrpcPrefixBytes + length);
  }
  return size;
}

size_t Wire::TakeWebSocketFrame(std::string_view bytes,
                                absl::FunctionRef<void(std::string_view)> take) const {
  if (bytes.size() < 2) return 0;
  const size_t short_length = static_cast<uint8_t>(bytes[1]);
  const size_t head = short_length == 127 ? 10 : short_length == 126 ? 4 : 2;
  const size_t length = head == 2 ? short_length : FromBigEndian(bytes.substr(2, head - 2));
  if (bytes.size() < head + length) return 0;
  const std::string_view payload = bytes.substr(head, length);
  const auto type = static_cast<websocket::Type>(bytes[0]);
  CHECK(type == websocket::kBinary || type == websocket::kPing)
      << "the server has ended a stream: " << payload;
  type == websocket::kPing ? Write(websocket::Frame(websocket::kPong, payload)) : take(payload);
  return head + length;
}

}  // namespace tactus::bench
