#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>

#include "sim/base/bytes.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// How one seat's commands ended, for a client that sends one again because it never heard the outcome. It
// keeps only the newest kMaxOpenCommands refusals: any other command that it has had was accepted.
class OutcomeLog {
 public:
  // A longer reason is cut when it is written.
  static constexpr size_t kMaxReasonBytes = 1024;

  // Tells the clients of one player apart, since each numbers its own commands. It is too short to give the
  // token away.
  static uint32_t ClientOf(std::string_view resume_token);

  // The sequence of the newest command.
  uint64_t last() const { return last_; }
  // For a command above last(). It counts as accepted until Refuse.
  void Add(uint32_t client, uint64_t sequence);
  void Refuse(uint64_t sequence, const Status& reason);
  // The world may hold commands up to this one. If the log lacks any, it can no longer vouch for the rest.
  void SkipTo(uint64_t sequence);
  // For a command up to last(). It is kDataLoss if the log does not know.
  Status OutcomeOf(uint32_t client, uint64_t sequence) const;

  bool has_changes() const { return has_changes_; }
  // Writes the changes since the last call, or everything if `whole`. Reasons use up `text_budget`, in bytes,
  // and one that does not fit is left out.
  void Write(bool whole, size_t& text_budget, ByteWriter& out);
  // Applies what Write wrote, and returns whether that was everything.
  bool Read(ByteReader& in);

 private:
  uint32_t client_ = 0;
  uint64_t last_ = 0;
  // Up to this one, a command with no refusal may not have been accepted.
  uint64_t unknown_through_ = 0;
  std::deque<CommandOutcome> refusals_;

  // These three say what the next Write owes.
  bool has_changes_ = true;
  bool owes_whole_ = true;
  size_t new_refusals_ = 0;
};

}  // namespace tactus::netplay
