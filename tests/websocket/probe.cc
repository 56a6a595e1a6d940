// Works the C library's WebSocket by lines of text, so that one test drives it on every system.
//
//   probe ws|wss HOST PORT PATH TOKEN AUTHORITIES_FILE
//
// Each line of input gets one line of output. At the end of the input it destroys the socket.
//   send HEX TIMES   sends one message of those bytes, repeated, and prints whether it can send more
//   next             waits, and prints "binary HEX", "text TEXT", or "end CODE MESSAGE"
//   take             prints how many messages one Take gave, and drops them
//   leave MS         prints "CODE MESSAGE"
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "clients/c/websocket/websocket.h"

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
