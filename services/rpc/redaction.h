// What is taken out of an answer to a player or a spectator.
#pragma once

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace tactus::rpc {

void Redact(google::protobuf::Message& response);
// Without what it may say of a world's state or of the server's insides. The code stays.
absl::Status Redacted(const absl::Status& status);

}  // namespace tactus::rpc
