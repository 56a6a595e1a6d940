#include "sim/netplay/host/outcome_log.h"

#include <algorithm>
#include <string>

#include "sim/base/hasher.h"

namespace tactus::netplay {
namespace {

// The highest of gRPC's codes.
constexpr uint64_t kMaxCode = 16;

// Never cuts a UTF-8 character in two.
std::string_view Shortened(std::string_view text) {
  if (text.size() <= OutcomeLog::kMaxReasonBytes) return text;
  size_t size = OutcomeLog::kMaxReasonBytes;
  while (size > 0 && (static_cast<uint8_t>(text[size]) & 0xc0) == 0x80) --size;
  return text.substr(0, size);
}

}  // namespace

uint32_t OutcomeLog::ClientOf(std::string_view resume_token) {
  return static_cast<uint32_t>(HashBytes(resume_token));
}

void OutcomeLog::Add(uint32_t client, uint64_t sequence) {
  if (client != client_) {
    client_ = client;
    unknown_through_ = last_;
    refusals_.clear();
    owes_whole_ = true;
  }
  last_ = sequence;
  has_changes_ = true;
}

void OutcomeLog::Refuse(uint64_t sequence, const Status& reason) {
  if (refusals_.size() == kMaxOpenCommands) refusals_.pop_front();
  refusals_.push_back({sequence, reason});
  new_refusals_ = std::min(new_refusals_ + 1, refusals_.size());
  has_changes_ = true;
}

void OutcomeLog::SkipTo(uint64_t sequence) {
  if (sequence <= last_) return;
  last_ = unknown_through_ = sequence;
  has_changes_ = owes_whole_ = true;
}

Status OutcomeLog::OutcomeOf(uint32_t client, uint64_t sequence) const {
  if (client == client_) {
    const auto refusal = std::ranges::find(refusals_, sequence, &CommandOutcome::sequence);
    if (refusal != refusals_.end()) return refusal->status;
    if (sequence > unknown_through_) return {};
  }
  return DataLoss("the command may have run before the server restarted, and its outcome is not known");
}

void OutcomeLog::Write(bool whole, size_t& text_budget, ByteWriter& out) {
  whole = whole || owes_whole_;
  out.Unsigned(whole ? 1 : 0);
  if (whole) {
    out.Unsigned(client_);
    out.Unsigned(unknown_through_);
  }
  out.Unsigned(last_);
  const size_t count = whole ? refusals_.size() : new_refusals_;
  out.Unsigned(count);
  for (size_t i = refusals_.size() - count; i < refusals_.size(); ++i) {
    const CommandOutcome& refusal = refusals_[i];
    std::string_view reason = Shortened(refusal.status.message());
    if (reason.size() > text_budget) reason = {};
    text_budget -= reason.size();
    out.Unsigned(refusal.sequence);
    out.Unsigned(static_cast<uint64_t>(refusal.status.code()));
    out.Text(reason);
  }
  has_changes_ = owes_whole_ = false;
  new_refusals_ = 0;
}

bool OutcomeLog::Read(ByteReader& in) {
  const bool whole = in.AtMost(1) == 1;
  if (whole) {
    client_ = static_cast<uint32_t>(in.AtMost(UINT32_MAX));
    unknown_through_ = in.Unsigned();
    refusals_.clear();
  }
  last_ = in.Unsigned();
  for (uint64_t count = in.AtMost(kMaxOpenCommands); count > 0; --count) {
    const uint64_t sequence = in.Unsigned();
    const auto code = static_cast<ErrorCode>(in.AtMost(kMaxCode));
    const std::string_view reason = in.Text();
    if (code == ErrorCode::kOk) in.Fail();
    Refuse(sequence, {code, std::string(reason.empty() ? "the command was refused" : reason)});
  }
  return whole;
}

}  // namespace tactus::netplay
