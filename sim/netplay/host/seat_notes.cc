#include "sim/netplay/host/seat_notes.h"

#include <cstdint>

#include "sim/base/bytes.h"

namespace tactus::netplay {
namespace {

// A note starts with its kind.
constexpr uint64_t kSeatNote = 1;

}  // namespace

void SeatNotes::Read(std::string_view note) {
  ByteReader in(note);
  if (in.Unsigned() != kSeatNote) return;
  may_lack_seats = in.AtMost(1) == 1;
  while (!in.rest().empty()) {
    const auto [seat, is_new] = outcomes.try_emplace(static_cast<PlayerId>(in.Signed()));
    const bool whole = seat->second.Read(in);
    // Changes mean nothing without the log that they were made to.
    if (is_new && !whole) outcomes.erase(seat);
  }
  if (!in.ok()) *this = {};
}

void SeatNoteWriter::Add(PlayerId player, OutcomeLog& log, bool whole) {
  if (!whole && !log.has_changes()) return;
  ByteWriter out(seats_);
  out.Signed(player);
  log.Write(whole, text_budget_, out);
}

std::string SeatNoteWriter::Finish(bool may_lack_seats) const {
  std::string note;
  ByteWriter out(note);
  out.Unsigned(kSeatNote);
  out.Unsigned(may_lack_seats ? 1 : 0);
  out.Raw(seats_);
  return note;
}

}  // namespace tactus::netplay
