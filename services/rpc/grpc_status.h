#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "grpcpp/support/status.h"
#include "sim/base/text.h"

namespace tactus::rpc {

// Shortens a long message. It travels in a header, where a byte that is not printable takes three, and
// clients drop a call whose headers pass 8 KiB.
inline grpc::Status ToGrpc(const absl::Status& status) {
  constexpr size_t kMaxEncodedBytes = 6000;
  const std::string_view message = status.message();
  size_t length = 0;
  for (size_t encoded = 0; length < message.size() && encoded < kMaxEncodedBytes; ++length) {
    encoded += absl::ascii_isprint(message[length]) && message[length] != '%' ? 1 : 3;
  }
  std::string text(message.substr(0, ValidTextLength(message.substr(0, length))));
  if (text.size() < message.size()) text += "... (cut short)";
  return {static_cast<grpc::StatusCode>(status.code()), text};
}

}  // namespace tactus::rpc
