#include <functional>

#include "sim/systems/steering/behavior.h"
#include "sim/systems/steering/test_agents.h"

namespace tactus {
namespace {

// Wishes for a fixed thing.
template <char kLetter>
struct Urge {
  Vec3 direction;
  Fixed desire;
  int64_t priority = 0;

  static constexpr char kName[] = {'U', kLetter, 0};
  static constexpr auto Spec() {
    return ComponentSpec(kName, Field("direction", &Urge::direction), Field("desire", &Urge::desire),
                         Field("priority", &Urge::priority))
        .Enableable();
  }
};

// What a test does with the parameters of each call.
std::function<void(const BehaviorParams&, uint32_t)> inspect;

template <char kLetter>
Wish SteerUrge(const BehaviorParams& params, uint32_t agent, const Urge<kLetter>& urge) {
  if (inspect) inspect(params, agent);
  return {urge.direction, 4, urge.desire, static_cast<int32_t>(urge.priority)};
}

void DefineUrges(GameBuilder& game) {
  AddBehavior<SteerUrge<'b'>>(game, kSpeedArray);
  AddBehavior<SteerUrge<'a'>>(game);
  AddBehavior<SteerUrge<'a'>>(game);
}

class Pipeline : public testing::Test {
 protected:
  ~Pipeline() override { inspect = nullptr; }

  // An agent that does at once what is wanted.
  template <class... Components>
  Vec3 WantedBy(const Components&... components) {
    const Entity agent = pen_.Agent({}, {0, 0, 4}, Agility{.response = 1000}, components...);
    pen_.Run(1);
    return pen_.VelocityOf(agent);
  }

  static constexpr Vec3 kEast{9, 0, 0};
  static constexpr Vec3 kNorth{0, 1, 0};
  Pen pen_{*World::Create({*Content::Create(*BuildGame(DefineUrges), {})}, {.chunk_shift = 2})};
};

TEST_F(Pipeline, HigherPrioritiesTakeTheirShareFirstUntilDesiresAddUpToOne) {
  EXPECT_EQ(WantedBy(Urge<'a'>{kEast, 0.75_fx, 1}, Urge<'b'>{kNorth, 0.75_fx, 2}), (Vec3{1, 3, 0}));
  EXPECT_EQ(WantedBy(Urge<'a'>{kEast, 7, 2}, Urge<'b'>{kNorth, 1, 1}), (Vec3{4, 0, 0}));
  EXPECT_EQ(WantedBy(Urge<'a'>{kEast, 0.5_fx, 11}, Seek{.target = kNorth}), (Vec3{2, 2.5_fx, 0}));
}

TEST_F(Pipeline, AShareThatNobodyTakesKeepsTheVelocity) {
  EXPECT_EQ(WantedBy(Urge<'a'>{kEast, 0.25_fx}, Urge<'b'>{kNorth, -1}), (Vec3{1, 0, 3}));
}

TEST_F(Pipeline, TiesGoByNameAndNotByRegistration) {
  EXPECT_EQ(WantedBy(Urge<'b'>{kNorth, 0.75_fx}, Urge<'a'>{kEast, 0.75_fx}), (Vec3{3, 1, 0}));
}

TEST_F(Pipeline, ADisabledBehaviorWantsNothing) {
  const Entity agent = pen_.Agent({}, {}, Urge<'a'>{kEast, 1});
  pen_.edit.SetEnabled<Urge<'a'>>(agent, false);
  pen_.Run(1);
  EXPECT_EQ(pen_.VelocityOf(agent), Vec3());
}

TEST_F(Pipeline, ParamsDescribeEveryAgentAsItWasBeforeSteering) {
  pen_.Agent({}, {});
  pen_.Agent({-50, 0, 0}, {}, Separation());
  for (int i = 0; i < 10; ++i)
    pen_.Agent({i, 0, 0}, {0, 3, 4}, Radius{i}, MaxSpeed{i + 5}, Scale{i * 2}, Urge<'a'>{kEast, 1});
  int calls = 0;
  inspect = [&](const BehaviorParams& params, uint32_t agent) {
    ++calls;
    ASSERT_EQ(params.count, 11u);
    EXPECT_EQ(params.tick_length, TimeSpan::Seconds(1) / 30);
    const AgentTransform& transform = params.transforms[agent];
    const Fixed i = transform.position.x;
    EXPECT_EQ(transform.scale, i * 2);
    EXPECT_LT(Distance(transform.Forward(), {0, 0.6_fx, 0.8_fx}), 0.001_fx);
    EXPECT_EQ(params.velocities[agent], (Vec3{0, 3, 4}));
    EXPECT_EQ(params.speeds[agent], 5);
    EXPECT_EQ(params.max_speeds[agent], i + 5);
    EXPECT_EQ(params.radii[agent], i);
    const AgentIndex index = params.indexes[agent];
    EXPECT_EQ(index.in_query, agent);
    EXPECT_EQ(params.base_indexes[index.chunk] + index.in_chunk, agent);
    EXPECT_EQ(params.chunks[index.chunk].Read<Radius>()[index.in_chunk].value, i);
    EXPECT_EQ(params.Find<Facing>(agent), nullptr);
    for (uint32_t other = 0; other < params.count; ++other)
      EXPECT_EQ(params.world.Find<Velocity>(params.EntityOf(other))->value, params.velocities[other]);
  };
  pen_.Run(1);
  EXPECT_EQ(calls, 10);
}

TEST_F(Pipeline, FillsOnlyTheArraysThatABehaviorInUseAsksFor) {
  pen_.Agent({}, {}, Urge<'b'>());
  std::vector<size_t> sizes;
  inspect = [&](const BehaviorParams& params, uint32_t) {
    sizes = {params.transforms.size(), params.speeds.size(), params.radii.size()};
  };
  pen_.Run(1);
  EXPECT_EQ(sizes, (std::vector<size_t>{0, 1, 0}));
}

TEST_F(Pipeline, ABehaviorCanReadItsNeighborhood) {
  pen_.Agent({}, {}, Separation(), Neighbors(), Urge<'a'>());
  pen_.Agent({1, 0, 0}, {0, 3, 0}, Neighbors());
  pen_.Agent({2, 0, 3}, {0, 3, 0}, Neighbors());
  pen_.Agent({0, 5, 0}, {0, 3, 0}, Neighbors());
  Neighborhood around;
  inspect = [&](const BehaviorParams& params, uint32_t agent) { around = params.NeighborsOf(agent); };
  pen_.Run(1);
  EXPECT_EQ(around.count, 3);
  EXPECT_EQ(around.to_center, (Vec3{1, 0, 1}));
  EXPECT_EQ(around.mean_velocity, (Vec3{0, 2, 0}));
  EXPECT_EQ(around.crowding, 0.75_fx);
}

Wish SteerSeekAgain(const BehaviorParams&, uint32_t, const Seek&) { return {}; }

TEST(Behaviors, CannotShareAComponent) {
  const auto game = BuildGame([](GameBuilder& builder) { AddBehavior<SteerSeekAgain>(builder); });
  EXPECT_EQ(game.status().message(), "two behaviours use the component Seek");
}

}  // namespace
}  // namespace tactus
