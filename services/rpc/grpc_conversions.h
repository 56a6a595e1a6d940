// Between gRPC's headers and statuses and ours.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"
#include "services/access/access_headers.h"
#include "sim/base/text.h"

namespace tactus::rpc {

inline AccessHeaders AccessHeadersOf(const grpc::ServerContextBase& context) {
  AccessHeaders headers;
  for (const auto& [name, value] : context.client_metadata())
    headers.Add({name.data(), name.size()}, {value.data(), value.size()});
  return headers;
}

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
