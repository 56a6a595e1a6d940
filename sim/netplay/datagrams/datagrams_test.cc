// The parts of a lane, each alone. tests/netplay has whole matches.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "common/aes_gcm.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "sim/math/random.h"
#include "sim/netplay/datagrams/fragments.h"
#include "sim/netplay/datagrams/message_order.h"
#include "sim/netplay/datagrams/packet_protection.h"

namespace tactus::netplay {
namespace {

using ::testing::ElementsAre;
using enum PacketProtection::Side;

std::string Hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += {"0123456789abcdef"[byte >> 4 & 15], "0123456789abcdef"[byte & 15]};
  return text;
}

const DatagramOffer kOffer{{}, 0x0807060504030201, "0123456789abcdef", "fedcba9876543210"};

// docs/datagrams.md has this packet. Node's crypto module gives the same bytes.
TEST(PacketTest, TheExampleOfTheSpecification) {
  std::string payload;
  WritePayload(
      {.acknowledgement = Acknowledgement{300, 2, 5, 9}, .run = MessageRun{7, "\x04\x1a\x02\x08\x2a"}},
      payload);
  EXPECT_EQ(Hex(payload), "24ac020205090705041a02082a");
  PacketBuffer buffer;
  EXPECT_EQ(Hex(*PacketProtection::Create(kClient, kOffer, MakeAesGcm)->Seal(payload, buffer)),
            "010203040506070801000000fc48759862a1307a51f1ed224ebbc30b48a3ff383f8acb1dc1ee19acc6");
}

TEST(PacketTest, OnlyTheOtherEndOpensAPacketAndOnlyIfNoBitHasChanged) {
  PacketProtection client = *PacketProtection::Create(kClient, kOffer, MakeAesGcm);
  PacketProtection server = *PacketProtection::Create(kServer, kOffer, MakeAesGcm);
  PacketBuffer buffer;
  std::string packet(*client.Seal("payload", buffer));
  for (size_t bit = 0; bit < 8 * packet.size(); ++bit) {
    std::string changed = packet;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    EXPECT_FALSE(server.Open(changed, buffer)) << bit;
  }
  for (size_t size = 0; size < packet.size(); ++size)
    EXPECT_FALSE(server.Open(packet.substr(0, size), buffer));
  EXPECT_FALSE(client.Open(packet.substr(kTicketBytes), buffer));
  EXPECT_EQ(server.Open(packet, buffer)->payload, "payload");
  EXPECT_EQ(client.Seal(std::string(kMaxPayloadBytes, 'x'), buffer)->size(), kMaxPacketBytes);
}

TEST(PacketTest, KeysOfTheWrongSizeOrTheSameBothWaysAreRefused) {
  EXPECT_FALSE(PacketProtection::Create(kClient, {{}, 1, "short", kOffer.server_key}, MakeAesGcm));
  EXPECT_FALSE(PacketProtection::Create(kClient, {{}, 1, kOffer.server_key, kOffer.server_key}, MakeAesGcm));
}

TEST(ReplayWindowTest, ItAgreesWithASetOfAllNumbers) {
  Random random(1);
  ReplayWindow window;
  std::set<int64_t> seen = {0};
  for (int i = 0; i < 20'000; ++i) {
    const int64_t newest = *seen.rbegin();
    const int64_t number = std::max<int64_t>(newest + random.IntBetween(-300, i % 50 == 0 ? 600 : 20), 0);
    const bool is_new = !seen.contains(number) && newest - number < 256;
    ASSERT_EQ(window.IsNew(number), is_new) << number;
    if (!is_new) continue;
    window.Add(number);
    seen.insert(number);
  }
  EXPECT_EQ(window.missing(), *seen.rbegin() + 1 - seen.size());
}

TEST(ReceiptsTest, TheyAgreeWithASetOfAllNumbers) {
  Random random(2);
  SnapshotReceipts receipts;
  std::set<uint64_t> all;
  for (int i = 0; i < 5000; ++i) {
    const auto number = static_cast<uint64_t>(
        std::max<int64_t>(static_cast<int64_t>(receipts.newest) + random.IntBetween(-9, i % 9 + 2), 1));
    receipts.Add(number);
    all.insert(number);
    std::vector<uint64_t> told;
    receipts.ForEach([&](uint64_t sequence) { told.push_back(sequence); });
    ASSERT_EQ(told, std::vector(all.lower_bound(std::max<uint64_t>(*all.rbegin(), 7) - 7), all.end()));
  }
}

TEST(FragmentsTest, ASnapshotOfAnySizeOutlivesTheLossOfAnyOnePacketInAnyOrder) {
  Random random(3);
  Reassembler reassembler;
  uint64_t snapshot = 0;
  for (const size_t size : {size_t{1}, kMaxPieceBytes, kMaxPieceBytes + 1, size_t{9001}, size_t{20'000},
                            kMaxLooseSnapshotBytes}) {
    std::string whole(size, '\0');
    for (char& byte : whole) byte = static_cast<char>(random.IntBetween(0, 255));
    std::vector<std::pair<size_t, std::string>> pieces;
    SplitSnapshot(whole, /*with_parity=*/true,
                  [&](size_t index, std::string_view bytes) { pieces.emplace_back(index, bytes); });
    for (size_t lost = 0; lost < pieces.size(); ++lost) {
      for (size_t i = 1; i < pieces.size(); ++i)
        std::swap(pieces[i], pieces[random.IntBetween(0, static_cast<int64_t>(i))]);
      ++snapshot;
      std::vector<std::string> given;
      for (const auto& [index, bytes] : pieces) {
        if (index == lost) continue;
        if (const auto done = *reassembler.Add({0, snapshot, size, index, bytes})) given.emplace_back(*done);
      }
      ASSERT_EQ(given.size(), 1);
      ASSERT_TRUE(given[0] == whole) << size << " bytes, less piece " << lost;
    }
  }
}

TEST(FragmentsTest, AnOlderSnapshotIsNeverGivenAndAFragmentThatDoesNotFitIsAnError) {
  Reassembler reassembler;
  EXPECT_EQ(*reassembler.Add({0, 2, 3, 0, "new"}), "new");
  EXPECT_EQ(*reassembler.Add({0, 1, 3, 0, "old"}), std::nullopt);
  const std::string piece(1000, 'x');
  EXPECT_EQ(*reassembler.Add({0, 3, 2000, 0, piece}), std::nullopt);
  for (const Fragment& bad :
       {Fragment{0, 3, 3000, 1, piece}, Fragment{0, 4, 2000, 3, piece}, Fragment{0, 4, 1999, 1, piece},
        Fragment{0, 4, 0, 0, ""}, Fragment{0, 4, kMaxLooseSnapshotBytes + 1, 0, piece}})
    EXPECT_EQ(reassembler.Add(bad).status().code(), ErrorCode::kDataLoss);
}

TEST(MessageOrderTest, EachMessageIsDeliveredOnceAndInOrderWhicheverLaneIsFirst) {
  OrderedOutbox outbox;
  OrderedInbox inbox;
  std::vector<std::string> delivered;
  const auto deliver = [&](std::string_view message) { return delivered.emplace_back(message), Status(); };
  outbox.Add("a");
  ASSERT_TRUE(inbox.Receive(outbox.waiting(), deliver).ok());
  outbox.Add("b");
  const Repeat repeat = outbox.TakeRepeat();
  outbox.CountStreamed();
  outbox.Add("d");
  ASSERT_TRUE(inbox.Receive(outbox.waiting(), deliver).ok());
  EXPECT_THAT(delivered, ElementsAre("a"));

  ASSERT_TRUE(inbox.ReceiveRepeat(repeat, deliver).ok());
  inbox.CountStreamed();
  ASSERT_TRUE(inbox.Receive(outbox.waiting(), deliver).ok());
  EXPECT_THAT(delivered, ElementsAre("a", "b", "d"));
  EXPECT_TRUE(outbox.Acknowledge(inbox.count()));
  EXPECT_TRUE(outbox.empty());
  EXPECT_EQ(inbox.ReceiveRepeat({5, ""}, deliver).message(),
            "a repeat follows message 5, but only 4 have come");
}

}  // namespace
}  // namespace tactus::netplay
