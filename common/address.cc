#include "common/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

namespace tactus {

std::optional<std::string_view> HostOfAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == address.npos || colon == 0 || address.find_first_of(",/") != address.npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX)
    return std::nullopt;
  return address.substr(0, colon);
}

bool IsLoopback(std::string_view host) {
  if (absl::EqualsIgnoreCase(host, "localhost")) return true;
  if (host.starts_with('[') && host.ends_with(']')) {
    in6_addr six{};
    return inet_pton(AF_INET6, std::string(host.substr(1, host.size() - 2)).c_str(), &six) == 1 &&
           IN6_IS_ADDR_LOOPBACK(&six);
  }
  in_addr four{};
  return inet_pton(AF_INET, std::string(host).c_str(), &four) == 1 &&
         ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
}

}  // namespace tactus
