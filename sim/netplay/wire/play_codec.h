// The messages of a Play stream as protobuf bytes, with no protobuf library.
//
// The decoders take bytes that nobody vouches for. Their time and memory are in proportion to the input. They
// skip unknown fields, take repeated numbers packed or not, and fail with kDataLoss on damage.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Appends a tactus.v1.PlayRequest.
void EncodeRequest(const ClientMessage& message, std::string& out);
// Reads a tactus.v1.PlayResponse. The result is empty for a kind of message that this build does not know. A
// PLAIN snapshot's bytes go to SnapshotPart::plain_head.
Result<std::optional<ServerMessage>> DecodeResponse(std::string_view bytes);

// Appends a tactus.v1.PlayResponse, except for the shared bytes of SnapshotPart::plain. Those are its end,
// and the caller sends them next, with no need to copy them.
void EncodeResponse(const ServerMessage& message, std::string& out);
// Reads a tactus.v1.PlayRequest. The `fields` of an input or a command stay encoded, and are not checked.
Result<ClientMessage> DecodeRequest(std::string_view bytes);

// A tactus.v1.PlayLimits.
std::string EncodeLimits(const PlayLimits& limits);

}  // namespace tactus::netplay
