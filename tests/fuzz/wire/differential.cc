#include "tests/fuzz/wire/differential.h"

#include <cmath>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "sim/base/text.h"
#include "sim/netplay/wire/play_codec.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::test {
namespace {

// Each Normalize makes the changes that the codec may make, and is false for a value that it must refuse.

double Rounded(double value, bool& in_range) {
  in_range = in_range && std::abs(value) <= 0x1p47;
  return std::round(value * 65536) / 65536 + 0.0;  // The sum turns -0 into 0.
}

bool Normalize(v1::View& view) {
  bool in_range = view.follow() >= 0;
  v1::Vector& center = *view.mutable_center();
  center.set_x(Rounded(center.x(), in_range));
  center.set_y(Rounded(center.y(), in_range));
  center.set_z(Rounded(center.z(), in_range));
  if (view.has_radius()) view.set_radius(Rounded(view.radius(), in_range));
  return in_range;
}

bool Normalize(v1::Hello& hello) {
  if (hello.world() == "worlds/") hello.clear_world();
  if (hello.encoding() == v1::Hello::ENCODING_UNSPECIFIED) hello.set_encoding(v1::Hello::ENCODING_PLAIN);
  if (hello.mode() == v1::CLIENT_MODE_UNSPECIFIED) hello.set_mode(v1::CLIENT_MODE_GHOST);
  return Normalize(*hello.mutable_view()) && v1::Hello::Encoding_IsValid(hello.encoding()) &&
         v1::ClientMode_IsValid(hello.mode()) &&
         (hello.world().empty() || hello.world().starts_with("worlds/"));
}

bool Normalize(v1::PlayRequest& request) {
  // A Struct is a map, whose bytes have no one order.
  if (request.input().has_fields()) request.mutable_input()->mutable_fields()->Clear();
  if (request.command().has_fields()) request.mutable_command()->mutable_fields()->Clear();
  if (request.has_desync_notice()) request.mutable_desync_notice()->mutable_first();
  if (request.has_view()) return Normalize(*request.mutable_view());
  return !request.has_hello() || Normalize(*request.mutable_hello());
}

bool Normalize(v1::PlayResponse& response) {
  bool in_range = true;
  if (response.has_snapshot()) response.mutable_snapshot()->clear_plain();
  if (response.has_outcome()) {
    v1::CommandOutcome& outcome = *response.mutable_outcome();
    if (outcome.code() < 0 || outcome.code() > 16) outcome.set_code(static_cast<int>(ErrorCode::kUnknown));
    outcome.mutable_message()->resize(ValidTextLength(outcome.message().substr(0, 1024)));
  }
  if (response.has_welcome()) {
    v1::PlayLimits& limits = *response.mutable_welcome()->mutable_limits();
    if (limits.has_max_view_radius()) limits.set_max_view_radius(Rounded(limits.max_view_radius(), in_range));
  }
  return in_range;
}

// The codec passes these on unread, so damage in them is not for it to find.
bool HasEncodedPart(const v1::PlayRequest& request) {
  return request.input().has_fields() || request.command().has_fields();
}
bool HasEncodedPart(const v1::PlayResponse& response) { return response.snapshot().has_plain(); }

template <class Message>
Verdict Compare(Direction direction, std::string_view bytes) {
  const std::optional<std::string> reencoded = Reencode(direction, bytes);
  Message expected;
  if (!expected.ParseFromString(bytes)) {
    CHECK(!reencoded || HasEncodedPart(expected)) << "the codec took " << absl::BytesToHexString(bytes);
    return Verdict::kRefused;
  }
  expected.DiscardUnknownFields();
  if (!Normalize(expected)) {
    CHECK(!reencoded) << "the codec took " << absl::BytesToHexString(bytes);
    return Verdict::kOutOfRange;
  }
  CHECK(Reencode(direction, expected.SerializeAsString())) << "the codec refuses " << expected;
  if (!reencoded) return Verdict::kRefusedByCodec;
  Message found;
  CHECK(found.ParseFromString(*reencoded) && Normalize(found)) << absl::BytesToHexString(bytes);
  CHECK(found.SerializeAsString() == expected.SerializeAsString()) << found << " is not " << expected;
  return Verdict::kRead;
}

}  // namespace

std::optional<std::string> Reencode(Direction direction, std::string_view bytes) {
  std::string again;
  Status status;
  if (direction == Direction::kRequest) {
    const auto request = netplay::DecodeRequest(bytes);
    status = request.status();
    if (request.ok()) netplay::EncodeRequest(*request, again);
  } else {
    const auto response = netplay::DecodeResponse(bytes);
    status = response.status();
    if (response.ok() && *response) netplay::EncodeResponse(**response, again);
  }
  if (status.ok()) return again;
  CHECK(status.code() == ErrorCode::kDataLoss) << status.message();
  return std::nullopt;
}

Verdict CompareWithLibprotobuf(Direction direction, std::string_view bytes) {
  return direction == Direction::kRequest ? Compare<v1::PlayRequest>(direction, bytes)
                                          : Compare<v1::PlayResponse>(direction, bytes);
}

}  // namespace tactus::test
