// Works the C library's WebSocket, UDP socket and cipher by lines of text, so that one test drives them on
// every system.
//
//   probe ws|wss HOST PORT PATH TOKEN AUTHORITIES_FILE
//
// Each line of input gets one line of output. At the end of the input it destroys the socket.
//   send HEX TIMES   sends one message of those bytes, repeated, and prints whether it can send more
//   next             waits, and prints "binary HEX", "text TEXT", or "end CODE MESSAGE"
//   take             prints how many messages one Take gave, and drops them
//   leave MS         prints "CODE MESSAGE"
//   peer             prints the address that it connected to
//   seal KEY NONCE HEX, open KEY NONCE HEX
//                    print what the system's cipher makes of the bytes, or "refused"
//   udp HOST PORT HEX  sends a datagram again and again, and prints the first answer
//   drop HOST PORT   opens a UDP socket and destroys it at once
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "clients/c/system/cipher.h"
#include "clients/c/websocket/websocket.h"
#include "clients/udp/udp_socket.h"
#include "sim/netplay/datagrams/cipher.h"

namespace tactus::capi {
namespace {

std::string FromHex(const std::string& hex) {
  std::string bytes;
  for (size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

std::string ToHex(const std::string& bytes) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return hex;
}

std::string Describe(const Status& status) {
  return std::to_string(static_cast<int>(status.code())) + " " + status.message();
}

std::string Next(WebSocket& socket, std::vector<WebSocket::Message>& taken) {
  while (taken.empty()) {
    const std::optional<Status> ending = socket.Take(taken);
    if (ending && taken.empty()) return "end " + Describe(*ending);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const WebSocket::Message message = std::move(taken.front());
  taken.erase(taken.begin());
  return message.is_text ? "text " + message.bytes : "binary " + ToHex(message.bytes);
}

std::string ReadHex() {
  std::string hex;
  std::cin >> hex;
  return FromHex(hex);
}

std::string RunCipher(bool seals) {
  using netplay::Cipher;
  const std::string key = ReadHex();
  Cipher::Nonce nonce{};
  ReadHex().copy(reinterpret_cast<char*>(nonce.data()), nonce.size());
  const std::string in = ReadHex();
  const netplay::CipherMaker make_cipher = FindSystemCipher();
  const std::unique_ptr<Cipher> cipher = make_cipher == nullptr ? nullptr : make_cipher(key);
  if (cipher == nullptr) return "no cipher";
  std::string out(seals ? in.size() + Cipher::kTagBytes : in.size() - Cipher::kTagBytes, '\0');
  const auto run = [&] {
    return seals ? cipher->Seal(nonce, in, out.data()) : cipher->Open(nonce, in, out.data());
  };
  // The second run shows that the first has left nothing behind in the cipher.
  run();
  return run() ? ToHex(out) : "refused";
}

std::string AskByUdp(const std::string& host, uint16_t port, const std::string& packet) {
  std::mutex mutex;
  std::optional<std::string> answer;
  const auto socket = internal::OpenUdpSocket(host, port, [&](std::string_view came) {
    const std::scoped_lock lock(mutex);
    if (!answer) answer = came;
  });
  while (true) {
    socket->Send(packet);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (const std::scoped_lock lock(mutex); answer) return ToHex(*answer);
  }
}

void Obey(WebSocket& socket) {
  std::vector<WebSocket::Message> taken;
  for (std::string command; std::cin >> command; std::cout << '\n' << std::flush) {
    int number = 0;
    if (std::string hex; command == "send" && std::cin >> hex >> number) {
      std::string bytes;
      for (const std::string part = FromHex(hex); number > 0; --number) bytes += part;
      socket.Send(std::move(bytes));
      std::cout << socket.CanSend();
    } else if (command == "next") {
      std::cout << Next(socket, taken);
    } else if (command == "take") {
      std::vector<WebSocket::Message> dropped;
      socket.Take(dropped);
      std::cout << dropped.size();
    } else if (command == "leave" && std::cin >> number) {
      std::cout << Describe(socket.Leave(std::chrono::milliseconds(number)));
    } else if (command == "peer") {
      std::cout << socket.PeerAddress();
    } else if (command == "seal" || command == "open") {
      std::cout << RunCipher(command == "seal");
    } else if (std::string host; command == "udp" && std::cin >> host >> number) {
      std::cout << AskByUdp(host, static_cast<uint16_t>(number), ReadHex());
    } else if (command == "drop" && std::cin >> host >> number) {
      internal::OpenUdpSocket(host, static_cast<uint16_t>(number), [](std::string_view) {});
    }
  }
}

}  // namespace
}  // namespace tactus::capi

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  std::ifstream file(argv[6]);
  const std::string authorities(std::istreambuf_iterator<char>(file), {});
  const bool tls = std::string(argv[1]) == "wss";
  tactus::capi::Obey(*tactus::capi::OpenWebSocket({tls, argv[2], argv[3], argv[4], argv[5], authorities}));
}
