// A game for tests of replication, and both ends of a connection to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sim/ecs/testing/test_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"

namespace tactus::test {

struct Gauges {
  Fixed level;
  Vec2 flat;
  TimeSpan when;
  Angle heading;
  Angle exact_heading;

  static constexpr auto Spec() {
    using G = Gauges;
    return ComponentSpec("Gauges", Field("level", &G::level).Quantize(10),
                         Field("flat", &G::flat).Quantize(1), Field("when", &G::when).Quantize(1000),
                         Field("heading", &G::heading).Quantize(256).Interpolate(),
                         Field("exact_heading", &G::exact_heading));
  }
};

// Each field is named for who gets it.
struct Mail {
  int64_t owner = 1, others = 1, nobody = 1, predicted = 1, interpolated = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Mail", Field("owner", &Mail::owner).SendTo(Audience::kOwner),
                         Field("others", &Mail::others).SendTo(Audience::kOthers),
                         Field("nobody", &Mail::nobody).SendTo(Audience::kNobody),
                         Field("predicted", &Mail::predicted).OnlyFor(SendFor::kPredicted),
                         Field("interpolated", &Mail::interpolated).OnlyFor(SendFor::kInterpolated));
  }
};

struct Diary {
  int64_t page = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Diary", Field("page", &Diary::page)).SendTo(Audience::kOwner);
  }
};

struct Footprint {
  Vec3 at;
  Angle turn;
  int32_t note = 7;

  static constexpr auto Spec() {
    using F = Footprint;
    return BufferSpec("Trail", Field("at", &F::at).Quantize(16), Field("turn", &F::turn).Quantize(4),
                      Field("note", &F::note).SendTo(Audience::kOwner));
  }
};

// Each field is named for who gets it.
struct Plan {
  int64_t all = 1, team = 1, team_if_owned = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Plan", Field("all", &Plan::all), Field("team", &Plan::team).SendTo(Audience::kTeam),
                         Field("team_if_owned", &Plan::team_if_owned).SendTo(Audience::kTeamIfOwned));
  }
};

struct Password {
  int64_t word = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Password", Field("word", &Password::word)).SendTo(Audience::kTeam);
  }
};

struct Stop {
  int64_t place = 3, cargo = 4;

  static constexpr auto Spec() {
    return BufferSpec("Route", Field("place", &Stop::place).SendTo(Audience::kTeamIfOwned),
                      Field("cargo", &Stop::cargo).SendTo(Audience::kTeam));
  }
};

inline constexpr EntityProtoId kDot("Dot");  // A ghost with a Position.
inline constexpr EntityProtoId kHero(
    "Hero");  // Owner-predicted, with Gauges, Mail, a Diary, a Path and a disabled Shield.
inline constexpr EntityProtoId kWagon("Wagon");  // A ghost with a Position, and two wheels.
inline constexpr EntityProtoId kWheel("Wheel");  // A Position and Gauges, and no Ghost.

// Has the records of records.h, and those above that do not depend on a team. The golden bytes are of this
// game.
GameBuilder GhostGame();
// Has the rest too.
GameBuilder TeamGame();
std::shared_ptr<const Content> GhostContent(const WorldSettings& settings = {},
                                            const GameBuilder& game = GhostGame());

struct Server {
  explicit Server(const std::shared_ptr<const Content>& content = GhostContent(),
                  const WorldOptions& options = {}, const ReplicatorOptions& replication = {});

  WorldEditor<> edit() { return WorldEditor<>(world); }
  // Runs a tick, and shows its result to the replicator.
  void Tick();

  World world;
  std::unique_ptr<Replicator> replicator;
};

// Its decoder has only the schema's bytes.
struct Client {
  explicit Client(Server& server, const GhostStreamOptions& options = {});

  GhostStream::Packed Send() { return stream.NextPacked(*replicator); }
  // Decodes a snapshot into `update`, without acknowledging it. It aborts on an error.
  void Receive(const GhostStream::Packed& packed) { update = *decoder.Decode(packed.sequence, packed.bytes); }
  // Sends, receives and acknowledges the next snapshot, and gives its size in bytes.
  size_t Sync();

  bool Has(Entity ghost) const { return update.snapshot->Find(ghost).has_value(); }
  template <class T>
  std::optional<T> Read(Entity ghost) const {
    const std::optional<GhostRef> found = update.snapshot->Find(ghost);
    return found ? found->Read<T>() : std::nullopt;
  }

  Replicator* replicator;
  GhostStream stream;
  PackedDecoder decoder;
  GhostUpdate update;
};

}  // namespace tactus::test
