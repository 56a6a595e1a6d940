// Gaps, seams and corners.
#include "sim/systems/movement/test_obstacles.h"

namespace tactus {
namespace {

// Makes a passage along the scene's x axis, from 0 to about `length`. Boxes cannot turn, so they reset the
// turn.
void AddPassage(Pen& pen, Variation& in, Fixed width, Fixed length) {
  const uint64_t kind = in.random.Below(4);
  const Fixed thickness = Fixed::FromRaw(in.random.IntBetween(500, 60'000) * 2);
  if (kind == 0) in.turn = Angle::Degrees(90 * static_cast<int>(in.random.Below(4)));
  for (const int side : {-1, 1}) {
    const Fixed edge = width / 2 * side;
    const Fixed middle = edge + thickness * side;
    if (kind == 0) {
      for (int i = 0; i < 4; ++i)
        AddBox(pen, in.At(length * (2 * i + 1) / 8, middle),
               in.Turned(length / 4, 2 * thickness) + Vec3{0, 0, 9});
    } else if (kind == 1) {
      AddWall(pen, in.At(0, edge).xy(), in.At(length, edge).xy());
    } else if (kind == 2) {
      AddWall(pen, in.At(0, middle).xy(), in.At(length, middle).xy(), thickness);
    } else {
      pen.edit.Spawn(Position{in.At(0, middle)}, Obstacle{.radius = thickness});
    }
  }
}

TEST(Gaps, ABodyPassesOneOfExactlyItsWidthWithoutLosingSpeed) {
  ForEachVariation(300, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed radius = in.random.Between(0.05_fx, 8);
    AddPassage(pen, in, 2 * radius, 4 * radius);
    const Fixed speed = radius * in.random.Between(4, 100);
    const Entity body = pen.Agent(in.At(-radius - 2, 0), in.Turned(speed, 0), Radius{radius});
    Drive(pen, body, in.Turned(speed, 0), in.TicksFor(6 * radius + 2, speed));
    EXPECT_GT(in.InScene(pen.At(body)).x, 5 * radius - 0.01_fx);
  });
}

TEST(Gaps, ABodyFindsItsWayIntoOneFromOffCentre) {
  ForEachVariation(600, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed radius = in.random.Between(0.05_fx, 8);
    AddPassage(pen, in, 2 * radius, 4 * radius);
    const Fixed speed = radius * in.random.Between(4, 100);
    const Fixed aside = radius * in.random.Between(-0.3_fx, 0.3_fx);
    const Entity body = pen.Agent(in.At(-2 * radius - 2, aside), in.Turned(speed, 0), Radius{radius});
    const int ticks = 4 * in.TicksFor(7 * radius + 2, speed);
    in.random.Below(2) == 0 ? pen.Run(ticks) : Drive(pen, body, in.Turned(speed, 0), ticks);
    EXPECT_GT(in.InScene(pen.At(body)).x, 5 * radius);
  });
}

TEST(Gaps, ABodyThatSlidesAlongAWallPassesOneBesideIt) {
  ForEachVariation(300, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed radius = in.random.Between(0.05_fx, 8);
    AddPassage(pen, in, 2 * radius, 4 * radius);
    AddWall(pen, in.At(-9 * radius - 2, -radius).xy(), in.At(9 * radius, -radius).xy());
    const Fixed speed = radius * in.random.Between(4, 100);
    const Entity body = pen.Agent(in.At(-3 * radius - 2, radius / 8), {}, Radius{radius});
    Drive(pen, body, in.Turned(speed, -speed), in.TicksFor(9 * radius + 2, speed));
    EXPECT_GT(in.InScene(pen.At(body)).x, 5 * radius);
  });
}

TEST(Gaps, ANarrowerOneStopsABodyDead) {
  ForEachVariation(300, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed radius = in.random.Between(0.05_fx, 8);
    AddPassage(pen, in, 2 * radius - 0.002_fx, 4 * radius);
    const Fixed speed = radius * in.random.Between(4, 100);
    const Fixed aside = radius * in.random.Between(-0.3_fx, 0.3_fx);
    const Entity body = pen.Agent(in.At(-2 * radius - 2, aside), {}, Radius{radius});
    Drive(pen, body, in.Turned(speed, 0), 2 * in.TicksFor(2 * radius + 2, speed) + 4);
    const Vec3 rest = pen.At(body);
    EXPECT_LT(in.InScene(rest).x, 0);
    Drive(pen, body, in.Turned(speed, 0), 5, [&] {
      EXPECT_EQ(pen.At(body), rest);
      EXPECT_EQ(pen.VelocityOf(body), Vec3());
    });
  });
}

TEST(Gaps, APointDoesNotSlipBetweenTilesThatTouch) {
  Pen pen;
  AddTiles(pen, {0.5_fx, 0, 0}, {1, 2, 1});
  AddBox(pen, {10, 0, 0}, {1, 1, 0});
  AddBox(pen, {11, 1, 0}, {1, 1, 0});
  const Entity at_seam = pen.Agent({-1, 0, 0}, {50, 0, 0});
  const Entity at_corner = pen.Agent({9.5_fx, 1.5_fx, 0}, {50, -50, 0});
  pen.Run(10);
  EXPECT_LT(pen.At(at_seam).x, 0);
  EXPECT_LT(pen.At(at_corner).x, 10.5_fx);
}

TEST(Gaps, AnAgentArrivesThroughACorridorOfTilesAsWideAsItself) {
  Pen pen;
  for (const int side : {-1, 1}) AddTiles(pen, {2, side, 0}, {5, 1, 1});
  const Entity agent = pen.Agent({-3, 0, 0}, {}, Radius(), MaxSpeed(), Arrive{.target = {10, 0, 0}});
  pen.Run(600);
  EXPECT_LT(pen.Gap(agent, {10, 0, 0}), 0.1);
}

TEST(Seams, ABodyKeepsItsSpeedAndHeightOverAFloorOfTiles) {
  ForEachVariation(200, [](Variation& in) {
    Pen pen(in.settings());
    const bool flat = in.dimensions == 2;
    const Fixed size = Fixed::Ratio(1 + in.random.Below(8), 8);
    AddTiles(pen, in.origin - Vec3{0, size / 2, 0}, {16, 1, flat ? 1 : 8}, size);
    const Fixed radius = in.random.Below(3) == 0 ? Fixed() : in.random.Between(0.01_fx, 5);
    const Fixed speed = size * in.random.Between(0.5_fx, 2);
    const Vec3 along{speed, 0, flat ? Fixed() : speed / 3};
    const Vec3 start = in.origin + Vec3{-4 * size, radius + 0.005_fx, 0};
    const Entity body = pen.Agent(start, along - Vec3{0, in.random.Between(0.02_fx, 20), 0}, Radius{radius});
    const auto check = [&] {
      if (pen.edit.tick() <= in.rate) return;
      EXPECT_EQ(pen.VelocityOf(body), along);
      EXPECT_LT(Abs(pen.At(body).y - in.origin.y - radius), radius == 0 ? 0.005_fx : kOverlap);
    };
    in.random.Below(2) == 0 ? pen.Run(3 * in.rate, check)
                            : Drive(pen, body, pen.VelocityOf(body), 3 * in.rate, check);
    EXPECT_LT(Abs(pen.At(body).x - start.x - 3 * speed), 0.001_fx);
  });
}

TEST(Seams, ABodyCoversItsDistanceAlongAChainOfWallsAtAnyAngleHoweverSlowly) {
  ForEachVariation(100, [](Variation& in) {
    Pen pen(in.settings());
    for (int i = -1; i < 9; ++i) AddWall(pen, in.At(i, 0).xy(), in.At(i + 1, 0).xy());
    const Fixed radius = in.random.Below(3) == 0 ? Fixed() : in.random.Between(0.01_fx, 2);
    const Fixed speed = in.random.Below(2) == 0 ? 0.02_fx : 2;
    const Entity body = pen.Agent(in.At(0.97_fx, radius + 0.004_fx), {}, Radius{radius});
    Drive(pen, body, in.Turned(speed, -speed), 3 * in.rate);
    EXPECT_LT(Abs(in.InScene(pen.At(body)).x - 0.97_fx - 3 * speed), 0.002_fx);
  });
}

TEST(Seams, ABodyThatCoastsAlongAWallIsNotTurnedByADoorway) {
  ForEachVariation(100, [](Variation& in) {
    Pen pen(in.settings());
    for (int i = 0; i < 3; ++i) AddBox(pen, in.origin + Vec3{4 * i, -1, 0}, {2, 2, 2});
    const Fixed fall = in.random.Between(0.1_fx, 5);
    const Entity body = pen.Agent(in.origin + Vec3{-1, 0.51_fx, 0}, {4, -fall, 0}, Radius());
    pen.Run(3 * in.rate);
    EXPECT_EQ(pen.VelocityOf(body), (Vec3{4, 0, 0}));
  });
}

void ExpectToStayStill(Pen& pen, Entity body, Vec3 velocity) {
  const Vec3 rest = pen.At(body);
  const Angle facing = pen.edit.Get<Facing>(body).value;
  Drive(pen, body, velocity, 40, [&] {
    EXPECT_EQ(pen.At(body), rest);
    EXPECT_EQ(pen.VelocityOf(body), Vec3());
    EXPECT_EQ(pen.edit.Get<Facing>(body).value, facing);
  });
}

TEST(Corners, ABodyPressedIntoOneOfAnyAngleStaysExactlyStill) {
  ForEachVariation(600, [](Variation& in) {
    Pen pen(in.settings());
    const Angle half = Angle::Degrees(in.random.Between(1, 88));
    const Fixed radius = in.random.Below(3) == 0 ? Fixed() : in.random.Between(0.01_fx, 3);
    for (const int side : {-1, 1})
      AddWall(pen, in.origin.xy(), in.At(-400 * Cos(half), 400 * side * Sin(half)).xy());
    const Fixed deepest = -std::max(radius, Fixed::Ratio(1, 256)) / Sin(half);
    const Fixed speed = in.random.Between(1, 100);
    const Vec3 velocity = in.Turned(speed, speed * Cos(half) * in.random.Between(-0.5_fx, 0.5_fx));
    const Entity body = pen.Agent(in.At(deepest - 1, Sin(half) / 2), {}, Radius{radius}, Facing());
    Drive(pen, body, velocity, in.TicksFor(4 / Cos(half), speed));
    EXPECT_LT(Abs(in.InScene(pen.At(body)).x - deepest) * Sin(half), 0.002_fx);
    ExpectToStayStill(pen, body, velocity);
  });
}

TEST(Corners, ABodyStaysStillWhereAWallMeetsTheBounds) {
  ForEachVariation(100, [](Variation& in) {
    WorldSettings settings = in.settings();
    settings.bounds = Box{{-99, 0, 0}, {99, 99, 0}};
    Pen pen(settings);
    const Fixed lean = in.random.Between(-40, 10);
    AddWall(pen, {-lean, -10}, {lean, 10});
    const Entity body = pen.Agent({-9, 0.5_fx, 0}, {}, Radius(), Facing());
    Drive(pen, body, {10, -20, 0}, 2 * in.rate);
    EXPECT_LT(pen.At(body).y, 0.001_fx);
    ExpectToStayStill(pen, body, {10, -20, 0});
  });
}

TEST(Corners, ABodyThatCoastsAlongAWallStillBouncesOffTheBounds) {
  Pen pen({.dimensions = 2, .bounds = Box{{-5, -5, 0}, {5, 5, 0}}});
  AddWall(pen, {-9, 0}, {9, 0});
  const Entity body = pen.Agent({0, 1, 0}, {3, -3, 0}, Radius());
  pen.Run(60);
  EXPECT_EQ(pen.VelocityOf(body), (Vec3{-3, 0, 0}));
}

TEST(Corners, InThreeDimensionsABodyFollowsTheCreaseAndRestsOnTheFloor) {
  ForEachVariation(60, [](Variation& in) {
    in.dimensions = 3;
    Pen pen(in.settings());
    const Fixed spread = in.random.Between(2, 40);
    for (const int side : {-1, 1}) AddWall(pen, in.origin.xy(), in.At(-10, spread * side).xy());
    AddBox(pen, in.origin - Vec3{0, 0, 1}, {99, 99, 2});
    const Entity body = pen.Agent(in.At(-4, 0.1_fx) + Vec3{0, 0, 4.5_fx}, {}, Radius(), Facing());
    const Vec3 velocity = in.Turned(9, 0) - Vec3{0, 0, 1};
    Drive(pen, body, velocity, 2 * in.rate);
    const Vec2 crease = pen.At(body).xy();
    Drive(pen, body, velocity, in.rate, [&] { EXPECT_EQ(pen.VelocityOf(body), (Vec3{0, 0, -1})); });
    EXPECT_LT(Distance(pen.At(body).xy(), crease), 0.001_fx);
    Drive(pen, body, velocity, 2 * in.rate);
    ExpectToStayStill(pen, body, velocity);
  });
}

TEST(Corners, AnAgentThatSeeksThroughOneRestsWithASteadyFacing) {
  Pen pen;
  for (const int side : {-1, 1}) AddWall(pen, {}, {-10, 17.321_fx * side});
  const Entity agent =
      pen.Agent({-7, 0.1_fx, 0}, {}, Radius(), Facing(), MaxSpeed(), Seek{.target = {10, 0, 0}});
  pen.Run(200);
  EXPECT_LT(pen.Gap(agent, {-0.577_fx, 0, 0}), 0.002);
  ExpectToStayStill(pen, agent, {});
}

TEST(Obstacles, AVeryLongStepIsTakenWholeAndSweptWhole) {
  Pen pen({.tick_rate = 1, .dimensions = 2});
  AddWall(pen, {-9, 0}, {900'000, 0});
  AddWall(pen, {800'000, 0}, {800'000, 9});
  const Entity slider = pen.Agent({0, 1, 0}, {500'000, -1, 0}, Radius());
  const Entity free = pen.Agent({0, 99, 0}, {500'000, 0, 0});
  pen.Run(1);
  EXPECT_NEAR(pen.At(slider).x.ToDouble(), 500'000, 0.01);
  pen.Run(1);
  EXPECT_NEAR(pen.At(slider).x.ToDouble(), 799'999.5, 0.001);
  EXPECT_EQ(pen.At(free).x, 1'000'000);
}

}  // namespace
}  // namespace tactus
