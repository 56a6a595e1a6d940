// The API's unary methods, for any transport.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "services/rpc/call.h"

namespace tactus::rpc {

struct UnaryMethod {
  // Such as "GetWorld". It lasts as long as the program.
  std::string_view name;
  // Empty messages of its types: call New().
  const google::protobuf::Message* request = nullptr;
  const google::protobuf::Message* response = nullptr;
  // For Dispatcher::Serve to call, with messages of those types.
  absl::Status (*handle)(const Call&, const google::protobuf::Message&, google::protobuf::Message&) = nullptr;
};

// `path` is as in "tactus.v1.WorldService/GetWorld". Null if no unary method has it.
const UnaryMethod* FindUnaryMethod(std::string_view path);

}  // namespace tactus::rpc
