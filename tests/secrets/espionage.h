// A game with things to hide, and a fixture that plays it.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/ecs/world_editor.h"
#include "tests/netplay/virtual_server.h"

namespace tactus::testing {

// With the game's rule, it hides its ghost from all but the owner.
struct Cloak {
  static constexpr auto Spec() { return ComponentSpec("Cloak"); }
};

struct Witness {
  std::optional<Entity> entity;

  static constexpr auto Spec() { return PartSpec("Witness", Field("entity", &Witness::entity)); }
};

struct Report {
  int64_t number = 0;
  Entity subject;
  List<Witness, 2> witnesses;

  static constexpr auto Spec() {
    return EventSpec("Report", Field("number", &Report::number), Field("subject", &Report::subject),
                     Field("witnesses", &Report::witnesses));
  }
};

// Runs a step of the script, on the server and on every client that simulates or predicts it.
struct Act {
  int64_t step = 0;

  static constexpr auto Spec() { return CommandSpec("Act", Field("step", &Act::step)); }
};

class SecretsTest : public ::testing::Test {
 protected:
  using Step = std::function<void(WorldEditor<>)>;
  enum class Rule : uint8_t { kNone, kHideCloaked };

  // Players 1 and 2 are of team 1, and player 3 is of team 2. `settings` are keys of the scene.
  void Start(Rule rule = Rule::kNone, std::string_view settings = "", ClientMode mode = ClientMode::kGhost);
  // Player 1 has the step run, and all its results then reach everyone.
  void Do(Step step) { Run(std::move(step), false); }
  // It is on the server alone, so it is for ghost clients. Its results reach everyone too.
  void Edit(Step step) { Run(std::move(step), true); }
  template <class... Components>
  Entity Spawn(std::string_view prototype, const Components&... components) {
    Entity entity;
    Edit([&](WorldEditor<> world) { entity = world.Spawn(EntityProtoId(prototype), components...); });
    return entity;
  }
  void Settle() { server_->RunFor(std::chrono::seconds(1)); }

  // The numbers of the reports that a client has heard of with this status.
  static std::vector<int64_t> Heard(const Player* player, EventStatus status = EventStatus::kConfirmed);

  std::optional<VirtualServer> server_;
  Player* owner_ = nullptr;
  Player* ally_ = nullptr;
  Player* enemy_ = nullptr;
  Player* spectator_ = nullptr;

 private:
  void Run(Step step, bool server_only);
};

}  // namespace tactus::testing
