#include "sim/netplay/datagrams/message_order.h"

#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/text.h"

namespace tactus::netplay {

void OrderedOutbox::Add(std::string_view message) {
  ByteWriter(waiting_).Text(message);
  ++waiting_count_;
}

bool OrderedOutbox::Acknowledge(uint64_t count) {
  if (count <= settled_) return false;
  ByteReader in(waiting_);
  for (; settled_ < count; ++settled_, --waiting_count_) in.Text();
  waiting_.erase(0, waiting_.size() - in.rest().size());
  return true;
}

Repeat OrderedOutbox::TakeRepeat() {
  Repeat repeat{settled_, std::exchange(waiting_, {})};
  settled_ += std::exchange(waiting_count_, 0);
  return repeat;
}

MessageRun TakeFront(MessageRun& run, size_t most_bytes) {
  if (run.messages.size() <= most_bytes) return {run.after, std::exchange(run.messages, {})};
  const uint64_t after = run.after;
  size_t bytes = 0;
  for (ByteReader in(run.messages);; ++run.after) {
    in.Text();
    const size_t end = run.messages.size() - in.rest().size();
    if (end > most_bytes) break;
    bytes = end;
  }
  const std::string_view front = run.messages.substr(0, bytes);
  run.messages.remove_prefix(bytes);
  return {after, front};
}

Status OrderedInbox::Receive(const MessageRun& run, Deliver deliver) {
  if (run.after > count_) return {};
  ByteReader in(run.messages);
  for (uint64_t number = run.after + 1; !in.rest().empty(); ++number) {
    const std::string_view message = in.Text();
    if (!in.ok()) return DataLoss(Concat("message ", number, " is cut short"));
    if (number <= count_) continue;
    ++count_;
    TACTUS_RETURN_IF_ERROR(deliver(message));
  }
  return {};
}

Status OrderedInbox::ReceiveRepeat(const Repeat& repeat, Deliver deliver) {
  if (repeat.after > count_)
    return DataLoss(Concat("a repeat follows message ", repeat.after, ", but only ", count_, " have come"));
  return Receive({repeat.after, repeat.messages}, deliver);
}

}  // namespace tactus::netplay
