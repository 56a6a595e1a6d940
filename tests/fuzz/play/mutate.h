#pragma once

#include "google/protobuf/message.h"
#include "sim/base/bytes.h"

namespace tactus::test {

// Changes one field, at any depth, as the bytes say. It prefers the parts that the message has.
void Mutate(google::protobuf::Message& message, ByteReader& choices);

}  // namespace tactus::test
