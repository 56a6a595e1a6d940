#include "services/datagrams/udp_target.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "sim/base/text.h"

namespace tactus {

absl::StatusOr<netplay::DatagramTarget> ParseUdpTarget(std::string_view text) {
  const auto refusal = [&] {
    return absl::InvalidArgumentError(
        absl::StrCat("--udp-advertise takes HOST:PORT, HOST or :PORT, with an IPv6 address in brackets, not ",
                     Quote(text)));
  };
  netplay::DatagramTarget target;
  std::string_view host = text;
  if (const size_t colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    if (!absl::SimpleAtoi(text.substr(colon + 1), &target.port) || target.port == 0 ||
        target.port > UINT16_MAX)
      return refusal();
  }
  const bool is_six = host.starts_with('[') && host.ends_with(']');
  if (is_six) host = host.substr(1, host.size() - 2);
  const auto fits = [&](char c) {
    return absl::ascii_isalnum(c) || c == '.' || (is_six ? c == ':' : c == '-' || c == '_');
  };
  if (!std::ranges::all_of(host, fits)) return refusal();
  target.host = host;
  return target;
}

}  // namespace tactus
