#include "sim/ghosts/tests/sample_stream.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/ghosts/codec/prediction.h"
#include "sim/ghosts/model/snapshot_diff.h"
#include "sim/ghosts/tests/ghost_game.h"
#include "sim/ghosts/tests/oracle.h"

namespace tactus::test {
namespace {

class SampleScript {
 public:
  SampleStream Run() {
    stream_.schema = server_.replicator->schema()->Encode();
    OneGhost();
    Crowd();
    Structure();
    Hiccups();
    Overload();
    Repeats();
    return stream_;
  }

 private:
  void Send(bool acknowledge = true) {
    server_.replicator->SetState(server_.world.state());
    const GhostStream::Packed packed = client_.Send();
    stream_.snapshots.push_back(packed.bytes);
    last_sent_ = packed.snapshot;
    if (acknowledge) (void)client_.stream.Acknowledge(packed.sequence);
  }
  void Tick(bool acknowledge = true) {
    RunTicks(server_.world, 1);
    Send(acknowledge);
  }
  Vec3& PositionOf(size_t dot) { return edit_.Edit<Position>(dots_[dot]).value; }

  // The worked example of the docs.
  void OneGhost() {
    dots_.push_back(edit_.Spawn(kDot));
    for (int i = 0; i < 4; ++i) {
      PositionOf(0).x += 0.25_fx;
      Tick();
    }
  }

  // Each predictor in turn, then uneven rows, then a few rows out of many.
  void Crowd() {
    while (dots_.size() < 12) dots_.push_back(edit_.Spawn(kDot));
    std::vector<Vec3> newer(4), older(4);
    for (size_t round = 0; round < 2 * internal::kPredictors.size(); ++round) {
      const internal::StepWeights predictor = internal::kPredictors[round / 2];
      for (size_t i = 0; i < newer.size(); ++i) {
        const Vec3 step = round % 2 == 0 ? random_.Inside({{-2, -2, 0}, {2, 2, 0}})
                                         : (newer[i] * predictor.newer + older[i] * predictor.older) / 8;
        older[i] = std::exchange(newer[i], step);
        PositionOf(i) += step;
      }
      Tick();
    }
    for (int round = 0; round < 5; ++round) {
      for (size_t i = 0; i < 10; ++i) {
        const Fixed reach = i % 2 == 0 ? 0.02_fx : 900;
        PositionOf(i) += Vec3{1, 0, 0} + random_.Inside({{-reach, -reach, 0}, {reach, reach, 0}});
      }
      Tick();
    }
    PositionOf(11).y = Fixed::Min();
    Tick();
  }

  void Structure() {
    (void)Apply(server_.world, {JoinCommand{1, 3}});
    const Entity own = edit_.Spawn(kHero, GhostOwner{1}, Everything{.i64 = INT64_MIN, .text = "text"});
    const Entity other = edit_.Spawn(kHero);
    edit_.Spawn(kHero);
    edit_.Spawn(kWagon);
    edit_.Spawn<Domain::kMarker>(Ghost());
    edit_.Despawn(dots_[2]);
    edit_.Spawn(kDot);
    edit_.AddBuffer<Footprint>(own);
    for (int round = 0; round < 4; ++round) {
      edit_.Edit<Gauges>(other) = {
          .level = round, .when = TimeSpan::Milliseconds(round), .heading = Angle::Degrees(100 * round)};
      edit_.SetEnabled<Shield>(other, round == 1);
      round == 2 ? edit_.EditItems<Waypoint>(other).Clear()
                 : edit_.EditItems<Waypoint>(other).Append({round});
      if (round == 1) edit_.EditItems<Footprint>(own).Resize(2);
      Tick();
    }
    edit_.Remove<Mail>(other);
    edit_.Despawn(own);
    Tick();
  }

  // Lost acknowledgements, a ghost that comes and goes meanwhile, a pause and skipped ticks.
  void Hiccups() {
    dots_.push_back(edit_.Spawn(kDot));
    Tick(false);
    PositionOf(12).x = 9999;
    client_.stream.SetView({.radius = 300});
    Tick(false);
    (void)Apply(server_.world, {PauseCommand()});
    Send();
    (void)Apply(server_.world, {PauseCommand{false}});
    client_.stream.SetView({});
    RunTicks(server_.world, 1);
    edit_.Spawn(kDot);
    for (const int ticks : {1, 0, 1, 3, 1}) {
      RunTicks(server_.world, ticks);
      PositionOf(0).x += 1;
      Send();
    }
  }

  // More than the budget takes. The first time, the ghosts go back to where the client has them.
  void Overload() {
    constexpr Fixed kFar = 1'000'000'000;
    for (const bool go_back : {true, false}) {
      edit_.Each(
          [&](Position& position) { position.value = random_.Inside({{-kFar, -kFar, 0}, {kFar, kFar, 0}}); });
      Tick();
      edit_.Each([&](Entity ghost, Position& position) {
        if (go_back) position = last_sent_->Find(ghost).value().Read<Position>().value();
      });
      Tick();
    }
    Tick();
  }

  // The client's own ghost comes again among the other players'.
  void Repeats() {
    for (PlayerId player = 0; player < 8; ++player)
      dots_.push_back(edit_.Spawn(kDot, Ghost{.mode = GhostMode::kOwnerPredicted}, GhostOwner{player}));
    for (int round = 0; round < 3; ++round) {
      for (size_t i = dots_.size() - 8; i < dots_.size(); ++i) PositionOf(i).x += 0.3_fx;
      Tick();
    }
  }

  Server server_{GhostContent({.dimensions = 2})};
  WorldEditor<> edit_ = server_.edit();
  Client client_{server_, {.player = 1, .ordered = false, .max_snapshot_bytes = 120}};
  Random random_;
  std::vector<Entity> dots_;
  SampleStream stream_;
  std::shared_ptr<const GhostSnapshot> last_sent_;
};

std::string Hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes)
    text += {kDigits[static_cast<uint8_t>(byte) / 16], kDigits[static_cast<uint8_t>(byte) % 16]};
  return text;
}

std::string ChangesText(const SeenWorld& before, const GhostUpdate& update) {
  const GhostSnapshot& snapshot = *update.snapshot;
  const SeenWorld after = Seen(snapshot);
  std::string text =
      Concat("  tick ", snapshot.tick, " frame ", snapshot.frame, snapshot.paused ? " paused\n" : "\n");
  for (const auto& [id, ghost] : before) {
    if (!after.contains(id)) text += Concat(update.LeftView(id) ? "  left " : "  destroyed ", id.id(), "\n");
  }
  for (const auto& [id, ghost] : after) {
    const GhostRef row = *snapshot.Find(id);
    if (const std::optional<int64_t> tick = update.SpawnTick(id))
      text += Concat("  spawned ", id.id(), " ", *tick, "\n");
    if (row.section->IsHeld(row.row)) text += Concat("  held ", id.id(), "\n");
    if (!before.contains(id) || before.at(id) != ghost)
      text += Concat("  ghost ", id.id(), " ", ToText(ghost), "\n");
  }
  return text;
}

}  // namespace

SampleStream EncodeSampleStream() { return SampleScript().Run(); }

std::string ToGoldenText(const SampleStream& stream) {
  std::string text = Concat("# docs/wire-format.md explains this file.\nschema ", Hex(stream.schema), "\n");
  PackedDecoder decoder = DecoderAfter(stream, 0);
  SeenWorld before;
  for (size_t i = 0; i < stream.snapshots.size(); ++i) {
    const GhostUpdate update = *decoder.Decode(i + 1, stream.snapshots[i]);
    text += Concat("snapshot ", i + 1, " ", Hex(stream.snapshots[i]), "\n", ChangesText(before, update));
    before = Seen(*update.snapshot);
  }
  return text;
}

PackedDecoder DecoderAfter(const SampleStream& stream, size_t count) {
  PackedDecoder decoder(*GhostSchema::Decode(stream.schema), kMaxSampleValues);
  for (size_t i = 0; i < count; ++i)
    TACTUS_CHECK(decoder.Decode(i + 1, stream.snapshots[i]).ok(), "the sample decodes");
  return decoder;
}

Status TrySnapshot(PackedDecoder& decoder, uint64_t sequence, std::string_view bytes) {
  const Result<GhostUpdate> update = decoder.Decode(sequence, bytes);
  if (!update.ok()) return update.status();
  std::vector<Lane> lanes;
  ForEachChangedGhost(nullptr, *update->snapshot, [&](const GhostRef*, const GhostRef* ghost) {
    const GhostSection& section = *ghost->section;
    TACTUS_CHECK(update->snapshot->FindSection(section.layout->key()) == &section, "sections are in order");
    TACTUS_CHECK(update->snapshot->Find(ghost->id()).value().section == &section,
                 "a ghost is in one section");
    for (const GhostLayout::Part& part : section.layout->parts()) {
      section.Read(part, ghost->row, lanes);
      const size_t stride = part.component->type.lane_count;
      TACTUS_CHECK(part.component->is_buffer ? lanes.size() % stride == 0 : lanes.size() == stride,
                   "values are whole");
    }
  });
  return {};
}

Status TrySchema(std::string_view bytes, std::string_view snapshot) {
  const Result<std::shared_ptr<const GhostSchema>> schema = GhostSchema::Decode(bytes);
  if (!schema.ok()) return schema.status();
  TACTUS_CHECK(GhostSchema::Decode((*schema)->Encode()).ok(), "a schema that was accepted can be passed on");
  PackedDecoder decoder(*schema, kMaxSampleValues);
  (void)TrySnapshot(decoder, 1, snapshot);
  return {};
}

}  // namespace tactus::test
