#include "sim/netplay/datagrams/packet.h"

#include "sim/base/bytes.h"

namespace tactus::netplay {
namespace {

enum Part : uint8_t {
  kProbe = 1,
  kToken = 2,
  kAcknowledgement = 4,
  kReceipts = 8,
  kPing = 16,
  kRun = 32,
  kFragment = 64,
};
constexpr uint64_t kAllParts = 127;
// No count comes near it, so sums of counts cannot overflow.
constexpr uint64_t kMaxCount = uint64_t{1} << 48;

uint64_t PartsOf(const Payload& payload) {
  return (payload.probe ? kProbe : 0) | (payload.token ? kToken : 0) |
         (payload.acknowledgement ? kAcknowledgement : 0) | (payload.receipts ? kReceipts : 0) |
         (payload.ping ? kPing : 0) | (payload.run ? kRun : 0) | (payload.fragment ? kFragment : 0);
}

}  // namespace

void WritePayload(const Payload& payload, std::string& out) {
  ByteWriter writer(out);
  const auto numbers = [&](auto... values) { (writer.Unsigned(values), ...); };
  numbers(PartsOf(payload));
  if (payload.token) writer.Word(*payload.token);
  if (const auto& ack = payload.acknowledgement)
    numbers(ack->newest, ack->missing, ack->delay_ms, ack->messages);
  if (const auto& receipts = payload.receipts) numbers(receipts->newest, receipts->missing);
  if (const auto& ping = payload.ping) {
    numbers(ping->after);
    writer.Text(ping->bytes);
  }
  if (const auto& run = payload.run) {
    numbers(run->after);
    writer.Text(run->messages);
  }
  if (const auto& fragment = payload.fragment) {
    numbers(fragment->after, fragment->snapshot, fragment->whole_bytes, fragment->index);
    writer.Raw(fragment->bytes);
  }
}

std::optional<Payload> ReadPayload(std::string_view bytes) {
  ByteReader in(bytes);
  const auto count = [&] { return in.AtMost(kMaxCount); };
  const uint64_t parts = in.AtMost(kAllParts);
  Payload payload{.probe = (parts & kProbe) != 0};
  if ((parts & kToken) != 0) payload.token = in.Word();
  // A braced list is evaluated from left to right.
  if ((parts & kAcknowledgement) != 0)
    payload.acknowledgement = Acknowledgement{count(), count(), count(), count()};
  if ((parts & kReceipts) != 0)
    payload.receipts = SnapshotReceipts{count(), static_cast<uint8_t>(in.AtMost(SnapshotReceipts::kNone))};
  if ((parts & kPing) != 0) payload.ping = LooseMessage{count(), in.Text()};
  if ((parts & kRun) != 0) payload.run = MessageRun{count(), in.Text()};
  if ((parts & kFragment) != 0)
    payload.fragment = Fragment{count(), count(), count(), count(), in.Raw(in.rest().size())};
  return in.ok() && in.rest().empty() ? std::optional(payload) : std::nullopt;
}

}  // namespace tactus::netplay
