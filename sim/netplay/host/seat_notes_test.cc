// What one host writes of its seats, as the next reads it.
#include "sim/netplay/host/seat_notes.h"

#include <gtest/gtest.h>

namespace tactus::netplay {
namespace {

constexpr PlayerId kPlayer = 3;
constexpr uint32_t kClient = 7;

class SeatNotesTest : public ::testing::Test {
 protected:
  void Run(const Status& outcome = {}) {
    log_.Add(kClient, log_.last() + 1);
    if (!outcome.ok()) log_.Refuse(log_.last(), outcome);
  }
  std::string Note(bool whole = false) {
    SeatNoteWriter note;
    note.Add(kPlayer, log_, whole);
    return note.Finish(/*may_lack_seats=*/false);
  }
  Status Loaded(uint64_t sequence, uint32_t client = kClient) const {
    return loaded_.outcomes.at(kPlayer).OutcomeOf(client, sequence);
  }

  OutcomeLog log_;
  SeatNotes loaded_;
};

TEST_F(SeatNotesTest, ChangesAddUpToTheOutcomesOfAllThatCanBeOpen) {
  for (uint64_t sequence = 1; sequence <= 1000; ++sequence) {
    Run(sequence % 3 == 0 ? Status() : NotFound(std::to_string(sequence)));
    if (sequence % 8 == 0) loaded_.Read(Note());
  }
  for (uint64_t sequence = 1001 - kMaxOpenCommands; sequence <= 1000; ++sequence) {
    EXPECT_EQ(Loaded(sequence).code(), sequence % 3 == 0 ? ErrorCode::kOk : ErrorCode::kNotFound);
    EXPECT_EQ(Loaded(sequence).message(), sequence % 3 == 0 ? "" : std::to_string(sequence));
  }
}

TEST_F(SeatNotesTest, ChangesWithNoWholeNoteBeforeThemArePassedOver) {
  Run(NotFound("no"));
  Note();
  Run();
  loaded_.Read(Note());
  EXPECT_TRUE(loaded_.outcomes.empty());
  loaded_.Read(Note(/*whole=*/true));
  EXPECT_EQ(Loaded(1).message(), "no");
}

TEST_F(SeatNotesTest, AnotherClientOfThePlayerIsNotGivenTheseOutcomes) {
  Run();
  loaded_.Read(Note());
  EXPECT_EQ(Loaded(1, kClient + 1).code(), ErrorCode::kDataLoss);
  log_.Add(kClient + 1, 2);
  loaded_.Read(Note());
  EXPECT_EQ(Loaded(1, kClient + 1).code(), ErrorCode::kDataLoss);
  EXPECT_TRUE(Loaded(2, kClient + 1).ok());
}

TEST_F(SeatNotesTest, CommandsThatOnlyTheWorldKnowsOfStayUnknown) {
  Run();
  log_.SkipTo(5);
  Run();
  loaded_.Read(Note());
  EXPECT_EQ(Loaded(5).code(), ErrorCode::kDataLoss);
  EXPECT_TRUE(Loaded(6).ok());
}

TEST_F(SeatNotesTest, LongReasonsAreCutBetweenCharactersAndANoteIsBounded) {
  std::string reason = "x";
  while (reason.size() < 5000) reason += "é";
  for (size_t i = 0; i < kMaxOpenCommands; ++i) Run(NotFound(reason));
  SeatNoteWriter writer;
  for (PlayerId player = 0; player < 100; ++player) writer.Add(player, log_, /*whole=*/true);
  const std::string note = writer.Finish(/*may_lack_seats=*/false);
  EXPECT_LT(note.size(), SeatNoteWriter::kMaxTextBytes + 100 * kMaxOpenCommands * 5);
  loaded_.Read(note);
  EXPECT_EQ(Loaded(1).message(), reason.substr(0, OutcomeLog::kMaxReasonBytes - 1));
  EXPECT_EQ(loaded_.outcomes.at(99).OutcomeOf(kClient, 1).code(), ErrorCode::kNotFound);
}

TEST_F(SeatNotesTest, ADamagedNoteLeavesNothingKnownAndOneOfAnotherKindChangesNothing) {
  Run(NotFound("no"));
  const std::string note = Note();
  loaded_.Read(note);
  loaded_.Read("\x02 of a later release");
  EXPECT_EQ(Loaded(1).message(), "no");
  loaded_.Read(note.substr(0, note.size() - 1));
  EXPECT_TRUE(loaded_.outcomes.empty());
}

}  // namespace
}  // namespace tactus::netplay
