#pragma once

#include "sim/netplay/host/plain_encoder.h"

namespace tactus::rpc {

// Writes snapshots as serialised v1::Snapshot messages. These merge when they are joined, so each one that
// goes out is a client's own few bytes followed by bytes that clients share.
const netplay::PlainEncoder& ProtobufPlainEncoder();

}  // namespace tactus::rpc
