// The library's games, and their schemas as the C API gives them.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/guests/game_registry.h"
#include "tactus.h"

namespace tactus::capi {

// One game's records, by the numbers that the C API gives them. It is immutable.
class GameSchema {
 public:
  explicit GameSchema(std::shared_ptr<const Game> game);
  GameSchema(const GameSchema&) = delete;
  GameSchema& operator=(const GameSchema&) = delete;

  const std::shared_ptr<const Game>& game() const { return game_; }
  const tactus_schema& description() const { return description_; }
  // The type must be the game's.
  uint32_t NumberOf(const RecordType& type) const { return numbers_[type.index]; }
  Result<const RecordType*> Find(uint32_t record) const;
  Result<const RecordType*> Find(std::string_view name) const;

 private:
  const tactus_type* Describe(const TypeInfo& type);

  std::shared_ptr<const Game> game_;
  // By number: all but the stand-ins.
  std::vector<const RecordType*> listed_;
  // By RecordType::index.
  std::vector<uint32_t> numbers_;
  // What the description points to.
  std::deque<tactus_type> types_;
  std::deque<std::vector<tactus_field>> fields_;
  std::deque<std::vector<const char*>> enum_names_;
  std::vector<tactus_record> records_;
  tactus_schema description_{};
};

// The game of DefineGame, and then its guests.
class Games {
 public:
  // They are built by the first call, and never freed. An error is that of BuildGame.
  static Result<const Games*> Get();

  const GameRegistry& registry() const { return registry_; }
  const std::deque<GameSchema>& schemas() const { return schemas_; }
  std::span<const tactus_schema> descriptions() const { return descriptions_; }
  // The game must be one of them.
  const GameSchema& SchemaOf(const Game& game) const;

 private:
  explicit Games(const std::shared_ptr<const Game>& own);

  GameRegistry registry_;
  std::deque<GameSchema> schemas_;
  std::vector<tactus_schema> descriptions_;
};

}  // namespace tactus::capi
