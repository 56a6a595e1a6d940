#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "sim/ecs/frame.h"
#include "sim/netplay/host/outcome_log.h"

namespace tactus::netplay {

// What the last host of a world knew of its seats beyond the world's state. It is built from the notes that
// were stored with the frames. docs/durability.md gives their layout.
struct SeatNotes {
  // Applies the next note. It passes over one of another kind, and a damaged one makes it forget everything.
  void Read(std::string_view note);

  // It can have players who have left, and lack some who have seats.
  std::map<PlayerId, OutcomeLog> outcomes;
  // A restore was stored and the frame that seats its players again was not, so some may be owed a seat.
  bool may_lack_seats = false;
};

// Makes one note for SeatNotes::Read.
class SeatNoteWriter {
 public:
  // The most that the reasons of refusals take in a note.
  static constexpr size_t kMaxTextBytes = size_t{1} << 20;

  // Adds the log's changes, if it has any, or all of it if `whole`.
  void Add(PlayerId player, OutcomeLog& log, bool whole);
  bool empty() const { return seats_.empty(); }
  std::string Finish(bool may_lack_seats) const;

 private:
  std::string seats_;
  size_t text_budget_ = kMaxTextBytes;
};

}  // namespace tactus::netplay
