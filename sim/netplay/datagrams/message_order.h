// One direction of a Play stream has one order, whichever lane each message takes. Both ends count the
// messages, so those on the stream need no numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/netplay/datagrams/packet.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// The sender's side. It keeps each message that went by datagram until that is acknowledged.
class OrderedOutbox {
 public:
  // A larger message goes on the stream, and so does one that would pass the second limit. That bounds what
  // each flush repeats.
  static constexpr size_t kMaxMessageBytes = 1000;
  static constexpr size_t kMaxWaitingBytes = 4096;

  // Of all messages so far, on either lane.
  uint64_t count() const { return settled_ + waiting_count_; }
  bool empty() const { return waiting_.empty(); }
  bool HasRoom(size_t bytes) const {
    return bytes <= kMaxMessageBytes && waiting_.size() + bytes <= kMaxWaitingBytes;
  }

  void Add(std::string_view message);
  // The other end has this many, which is at most count(). Returns whether that is news.
  bool Acknowledge(uint64_t count);
  // All that waits. It lasts until the next change.
  MessageRun waiting() const { return {settled_, waiting_}; }

  // Hands all that waits to the stream, which will not lose it.
  Repeat TakeRepeat();
  // For a message that goes on the stream. None may be waiting.
  void CountStreamed() { ++settled_; }

 private:
  uint64_t settled_ = 0;
  uint64_t waiting_count_ = 0;
  // As in MessageRun.
  std::string waiting_;
};

// Takes as many whole messages off the front of `run` as fit in `most_bytes`.
MessageRun TakeFront(MessageRun& run, size_t most_bytes);

// The receiver's side.
class OrderedInbox {
 public:
  using Deliver = FunctionRef<Status(std::string_view message)>;

  uint64_t count() const { return count_; }
  // Delivers the messages that it has not had. A run that leaves a gap is ignored, since it will come again.
  Status Receive(const MessageRun& run, Deliver deliver);
  // As Receive, but the stream leaves no gap.
  Status ReceiveRepeat(const Repeat& repeat, Deliver deliver);
  // For a message that came on the stream.
  void CountStreamed() { ++count_; }

 private:
  uint64_t count_ = 0;
};

}  // namespace tactus::netplay
