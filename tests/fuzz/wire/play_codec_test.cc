#include "sim/netplay/wire/play_codec.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/globals.h"
#include "google/protobuf/text_format.h"
#include "sim/math/random.h"
#include "tactus/v1/play_service.pb.h"
#include "tests/fuzz/wire/differential.h"

namespace tactus::netplay {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using test::Direction;
using test::Verdict;
using namespace std::string_literals;

template <class T>
std::vector<T> Extremes() {
  using Limits = std::numeric_limits<T>;
  return {0, 1, 127, 128, static_cast<T>(-1), Limits::min(), Limits::max()};
}

// Gives a field each of a few values in turn, or a repeated one all of them, and calls `check` each time.
void EachValue(Message& message, const FieldDescriptor& field, const std::function<void()>& check) {
  using google::protobuf::Reflection;
  const auto each = [&](const auto& values, auto set, auto add) {
    for (const auto& value : values) {
      (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field, value);
      check();
    }
  };
  using SetString = void (Reflection::*)(Message*, const FieldDescriptor*, std::string) const;
  const auto strings = [&](const std::vector<std::string>& values) {
    each(values, SetString{&Reflection::SetString}, SetString{&Reflection::AddString});
  };
  const auto integers = [&](const std::vector<int32_t>& values) {
    each(values, &Reflection::SetInt32, &Reflection::AddInt32);
  };
  const auto longs = [&](const std::vector<int64_t>& values) {
    each(values, &Reflection::SetInt64, &Reflection::AddInt64);
  };
  // These three take less than their types could.
  if (field.full_name() == "tactus.v1.Hello.world") return strings({"worlds/w"});
  if (field.full_name() == "tactus.v1.CommandOutcome.code") return integers({0, 1, 16});
  if (field.full_name() == "tactus.v1.View.follow") return longs({0, 1, INT64_MAX});
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return integers(Extremes<int32_t>());
    case FieldDescriptor::CPPTYPE_INT64:
      return longs(Extremes<int64_t>());
    case FieldDescriptor::CPPTYPE_UINT32:
      return each(Extremes<uint32_t>(), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return each(Extremes<uint64_t>(), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_BOOL:
      return each(std::array{false, true}, &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return each(std::array{0x1p-16, -2.5, 0x1p47, -0x1p47}, &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_STRING:
      if (field.type() == FieldDescriptor::TYPE_BYTES) return strings({"", "\0\xff"s, std::string(200, 'b')});
      return strings({"", "caf\u00e9", std::string(200, 't')});
    case FieldDescriptor::CPPTYPE_ENUM: {
      std::vector<int> numbers;
      for (int i = 1; i < field.enum_type()->value_count(); ++i)
        numbers.push_back(field.enum_type()->value(i)->number());
      return each(numbers, &Reflection::SetEnumValue, &Reflection::AddEnumValue);
    }
    default:
      ADD_FAILURE() << "this test has no values for " << field.full_name();
  }
}

// Sets every field at any depth to each of its values, by itself, and calls `check` each time.
void EachField(Message& message, const std::function<void(const FieldDescriptor&)>& check) {
  const auto& reflection = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor& field = *message.GetDescriptor()->field(i);
    const std::unique_ptr<Message> before(message.New());
    before->CopyFrom(message);
    if (field.message_type() == nullptr) {
      // A 0 that is not written is as every other field of the sample.
      EachValue(message, field, [&] {
        if (field.is_repeated() || reflection.HasField(message, &field)) check(field);
      });
    } else {
      Message& part = field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                          : *reflection.MutableMessage(&message, &field);
      // The codec always names these two.
      if (auto* hello = google::protobuf::DynamicCastMessage<v1::Hello>(&part)) {
        hello->set_encoding(v1::Hello::ENCODING_PLAIN);
        hello->set_mode(v1::CLIENT_MODE_GHOST);
      }
      if (field.is_repeated() || field.real_containing_oneof() != nullptr) check(field);
      if (auto* fields = google::protobuf::DynamicCastMessage<google::protobuf::Struct>(&part)) {
        (*fields->mutable_fields())["jump"].set_bool_value(true);
        check(field);
      } else if (auto* plain = google::protobuf::DynamicCastMessage<v1::Snapshot>(&part)) {
        plain->set_tick(7);
        check(field);
      } else {
        EachField(part, check);
      }
    }
    message.CopyFrom(*before);
  }
}

// Bytes that libprotobuf wrote, each with the name of the field that it is about.
std::vector<std::pair<std::string, std::string>> Samples(Direction direction) {
  v1::PlayRequest request;
  v1::PlayResponse response;
  Message& root = direction == Direction::kRequest ? static_cast<Message&>(request) : response;
  std::vector<std::pair<std::string, std::string>> samples;
  EachField(root, [&](const FieldDescriptor& field) {
    samples.emplace_back(field.full_name(), root.SerializeAsString());
  });
  return samples;
}

// A field that is added to play_service.proto and not to its table is dropped, and fails this.
TEST(PlayCodec, EveryFieldOfEveryMessageKeepsTheBytesThatLibprotobufGaveIt) {
  for (const Direction direction : {Direction::kRequest, Direction::kResponse}) {
    const auto samples = Samples(direction);
    EXPECT_GT(samples.size(), 200);
    for (const auto& [field, bytes] : samples) EXPECT_EQ(test::Reencode(direction, bytes), bytes) << field;
  }
}

template <class Proto>
std::string BytesOf(const std::string& text) {
  Proto proto;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &proto)) << text;
  return proto.SerializeAsString();
}

// A table with two members swapped would pass the test above.
TEST(PlayCodec, EachMemberOfARequestIsTheFieldOfItsName) {
  const auto expect = [](decltype(ClientMessage::body) body, const std::string& text) {
    std::string bytes = "kept";
    EncodeRequest({.acknowledge = 9, .body = std::move(body)}, bytes);
    EXPECT_EQ(bytes, "kept" + BytesOf<v1::PlayRequest>("acknowledge: 9 " + text)) << text;
  };
  expect({}, "");
  expect(Hello{.world = "w",
               .player = 1,
               .team = 2,
               .types_hash = 3,
               .wants_content = true,
               .view = {.radius = 4},
               .max_snapshot_bytes = 5,
               .mode = ClientMode::kRollback,
               .game = GameIdentity{"g", 6, 7},
               .content_hash = 8,
               .resume_token = "t",
               .resume_from = Version{9, 10},
               .last_sent_command = 11},
         "hello { world: 'worlds/w' player: 1 team: 2 encoding: ENCODING_PACKED types_hash: 3 "
         "wants_content: true view { radius: 4 } max_snapshot_bytes: 5 mode: CLIENT_MODE_ROLLBACK "
         "game { name: 'g' version: 6 rules_version: 7 } content_hash: 8 resume_token: 't' "
         "resume_from { epoch: 9 frame: 10 } last_sent_command: 11 }");
  expect(Input{.tick = 1, .epoch = 2, .lanes = {-3, 4}, .view_lag = 1, .opaque = "o", .unchanged = true},
         "input { tick: 1 epoch: 2 lanes: [-3, 4] view_lag: 65536 opaque: 'o' unchanged: true }");
  expect(View{.center = {1, Fixed::Ratio(-1, 2), 3}, .follow = Entity::FromId(4)},
         "view { center { x: 1 y: -0.5 z: 3 } follow: 4 }");
  expect(Ping{1}, "ping { client_time: 1 }");
  expect(FullStateRequest(), "full_state {}");
  expect(PlayerCommand{.sequence = 1, .tick = 2, .type = "T", .lanes = {-3}},
         "command { sequence: 1 tick: 2 type: 'T' lanes: -3 }");
  expect(DesyncNotice{.first = {.epoch = 1, .frame = 2}, .fingerprints = {3}},
         "desync_notice { first { epoch: 1 frame: 2 } fingerprints: 3 }");
  expect(DesyncReport{"r"}, "desync_report { text: 'r' }");
  expect(Checksum{.epoch = 1, .tick = 2, .value = 3}, "checksum { epoch: 1 tick: 2 value: 3 }");
  expect(RelayState{.epoch = 1, .tick = 2, .data = "d", .more = true},
         "relay_state { epoch: 1 tick: 2 data: 'd' more: true }");
}

TEST(PlayCodec, EachMemberOfAResponseIsTheFieldOfItsName) {
  const auto expect = [](const ServerMessage& message, const std::string& text) {
    std::string bytes;
    EncodeResponse(message, bytes);
    EXPECT_EQ(bytes, BytesOf<v1::PlayResponse>(text)) << text;
  };
  const PlayLimits limits{.window = 1,
                          .acknowledge_every = 2,
                          .stall_timeout_ms = 3,
                          .max_input_lead = 4,
                          .max_messages_per_second = 5,
                          .max_message_burst = 6,
                          .full_state_interval_ms = 7,
                          .max_snapshot_bytes = 8,
                          .max_view_radius = 9,
                          .silence_timeout_ms = 11,
                          .hold_seat_ms = 12};
  const std::string limits_text =
      "window: 1 acknowledge_every: 2 stall_timeout_ms: 3 max_input_lead: 4 max_messages_per_second: 5 "
      "max_message_burst: 6 full_state_interval_ms: 7 max_snapshot_bytes: 8 max_view_radius: 9 "
      "free_view: true silence_timeout_ms: 11 hold_seat_ms: 12";
  EXPECT_EQ(EncodeLimits(limits), BytesOf<v1::PlayLimits>(limits_text));
  expect(Welcome{.epoch = 1,
                 .tick_rate = 2,
                 .limits = limits,
                 .schema = "s",
                 .content = "c",
                 .more = true,
                 .tick = 3,
                 .last_command = 4,
                 .player = 5},
         "welcome { epoch: 1 tick_rate: 2 limits { " + limits_text +
             " } schema: 's' content: 'c' more: true tick: 3 last_command: 4 player: 5 }");
  expect(SnapshotPart{.sequence = 1,
                      .epoch = 2,
                      .input_tick = 3,
                      .more = true,
                      .packed = "p",
                      .events = {{.type = "T", .tick = 4, .lanes = {-5}, .player = 6}},
                      .missed_events = 7},
         "snapshot { sequence: 1 epoch: 2 input_tick: 3 more: true packed: 'p' "
         "events { type: 'T' tick: 4 lanes: -5 player: 6 } missed_events: 7 }");
  expect(Pong{.client_time = 1, .epoch = 2, .tick = 3, .tick_fraction = 4, .paused = true},
         "pong { client_time: 1 epoch: 2 tick: 3 tick_fraction: 4 paused: true }");
  expect(CommandOutcome{1, NotFound("gone\xff")}, "outcome { sequence: 1 code: 5 message: 'gone' }");
  expect(StatePart{.epoch = 1, .image = "i", .more = true}, "state { epoch: 1 image: 'i' more: true }");
  expect(Frames{.data = "d", .more = true}, "frames { data: 'd' more: true }");
  expect(DesyncEvidence{.dump = "d", .exact = true}, "desync_evidence { dump: 'd' exact: true }");
  expect(RelayState{.epoch = 1}, "relay_state { epoch: 1 }");
  expect(RelayTicks{{{.tick = 1, .inputs = {{.player = 2, .data = "d", .substituted = true}}}}},
         "relay_ticks { ticks { tick: 1 inputs { player: 2 data: 'd' substituted: true } } }");
  expect(RelayStateRequest(), "relay_state_request {}");
  expect(RelayDesync{.tick = 1, .own = 2, .majority = 3}, "relay_desync { tick: 1 own: 2 majority: 3 }");
}

TEST(PlayCodec, TheSharedBytesOfAPlainSnapshotAreCountedAndLeftToTheCaller) {
  const SnapshotPart part{.sequence = 1,
                          .plain = std::make_shared<std::string>(BytesOf<v1::Snapshot>("missed_events: 300")),
                          .plain_head = BytesOf<v1::Snapshot>("tick: 2")};
  std::string bytes;
  EncodeResponse(part, bytes);
  EXPECT_EQ(bytes + *part.plain,
            BytesOf<v1::PlayResponse>("snapshot { sequence: 1 plain { tick: 2 missed_events: 300 } }"));
}

TEST(PlayCodec, WhatALaterServerAddsIsSkipped) {
  // Field 15 as a varint, a fixed64, bytes, a group that holds a varint, and a fixed32.
  const std::string unknown = "\x78\x01\x79"s + "12345678\x7a\x01?\x7b\x08\x01\x7c\x7d" + "1234";
  const std::string pong = BytesOf<v1::PlayResponse>("pong { tick: 3 }");
  EXPECT_EQ(test::Reencode(Direction::kResponse, unknown + pong + unknown), pong);
  EXPECT_FALSE(DecodeResponse(unknown)->has_value());
  const auto outcome = DecodeResponse(BytesOf<v1::PlayResponse>("outcome { code: 256 }"));
  EXPECT_EQ(std::get<CommandOutcome>(**outcome).status.code(), ErrorCode::kUnknown);
}

TEST(PlayCodec, RepeatedNumbersCanComePackedOrNotOrBoth) {
  const auto request = DecodeRequest("\x1a\x08\x18\x01\x1a\x02\x04\x05\x18\x08");
  EXPECT_EQ(std::get<Input>(request->body).lanes, (std::vector<Lane>{-1, 2, -3, 4}));
}

TEST(PlayCodec, AHugeLengthOrEndlessNestingIsDamage) {
  EXPECT_EQ(DecodeResponse("\x32\xff\xff\xff\xff\x07").status().code(), ErrorCode::kDataLoss);
  EXPECT_EQ(DecodeResponse(std::string(1'000'000, '\x7b')).status().code(), ErrorCode::kDataLoss);
}

TEST(PlayCodec, DamagedBytesAreReadAsLibprotobufReadsThem) {
  // libprotobuf logs each string that is not UTF-8.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  Random random(17);
  for (const Direction direction : {Direction::kRequest, Direction::kResponse}) {
    const auto samples = Samples(direction);
    std::map<Verdict, int> verdicts;
    for (int round = 0; round < 30'000; ++round) {
      // Joined messages are merged.
      std::string bytes;
      for (int64_t n = random.IntBetween(1, 3); n > 0; --n)
        bytes += samples[random.Below(samples.size())].second;
      for (int64_t n = random.IntBetween(0, 2); n > 0; --n) {
        const std::string noise(random.Below(2), static_cast<char>(random.NextU64()));
        bytes.replace(random.Below(bytes.size() + 1), random.Below(2), noise);
      }
      ++verdicts[test::CompareWithLibprotobuf(direction, bytes)];
    }
    EXPECT_GT(verdicts[Verdict::kRead], 10'000);
    EXPECT_GT(verdicts[Verdict::kRefused], 5'000);
    EXPECT_LT(verdicts[Verdict::kRefusedByCodec], 600);
  }
}

}  // namespace
}  // namespace tactus::netplay
