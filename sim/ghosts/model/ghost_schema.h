// What a client must know to decode a world's snapshots. It needs no Game, so any client can hold one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/model/quantizer.h"

namespace tactus {

// The version of the schema's bytes and of the PACKED format. docs/wire-format.md gives both.
inline constexpr uint32_t kPackedFormat = 1;

// How one lane of a record is quantised and blended.
struct LaneRule {
  LaneKind kind = LaneKind::kPlain;
  // 0 for a scalar; 1, 2 and 3 for a vector's x, y and z.
  uint8_t axis = 0;
  bool interpolated = false;
  uint32_t steps = 0;
  // The lane that counts the items of the innermost optional or list that holds this one. A value is blended
  // only while that count stays the same.
  std::optional<uint32_t> count_lane;
};

// One for each of a type's lanes, with the quantisation and interpolation that its fields ask for.
std::vector<LaneRule> LaneRulesOf(const TypeInfo& type);

// A component, buffer, singleton or input that can be sent, with the scene's overrides applied.
struct GhostComponent {
  // Its fields are in order of lane. Of their options, only `send` counts.
  TypeInfo type;
  bool is_buffer = false;
  bool enableable = false;
  SendRule send;
  // One for each lane of `type`.
  std::vector<LaneRule> lanes;
  // Null in a schema that was decoded without a game.
  const RecordType* record = nullptr;
};

// What a ghost's values are coded against when the client has no earlier ones.
struct GhostPrototype {
  struct Value {
    // An index into the schema's components.
    uint32_t component = 0;
    std::vector<Lane> lanes;
    bool enabled = true;
  };

  std::string id;
  // In order of component.
  std::vector<Value> values;
};

// Immutable, and safe to share between threads.
class GhostSchema {
 public:
  static constexpr size_t kMaxComponents = 4096;
  static constexpr size_t kMaxComponentLanes = 65'536;

  // Fails on a quantisation that a field cannot have.
  static Result<std::shared_ptr<const GhostSchema>> Create(const Content& content);

  std::string Encode() const;
  // Trusts nothing. With a game, every component must be that game's too, with the same fields; the
  // kFailedPrecondition error names the first that is not.
  static Result<std::shared_ptr<const GhostSchema>> Decode(std::string_view bytes,
                                                           const Game* game = nullptr);

  int32_t tick_rate() const { return tick_rate_; }
  int32_t dimensions() const { return dimensions_; }
  // In order of name.
  std::span<const GhostComponent> components() const { return components_; }
  // In order of id, as in Content.
  std::span<const GhostPrototype> prototypes() const { return prototypes_; }

  // An index into components(), by the name in the schema or by the record that it stands for.
  std::optional<uint32_t> FindComponent(std::string_view name) const;
  std::optional<uint32_t> FindComponent(const RecordType& type) const;

 private:
  GhostSchema() = default;

  int32_t tick_rate_ = 0;
  int32_t dimensions_ = 0;
  std::vector<GhostComponent> components_;
  std::vector<GhostPrototype> prototypes_;
};

// Whether clients can be sent this type at all.
bool IsReplicated(const RecordType& type);

// Equal for two builds exactly when their replicated types have the same names and fields. A client
// offers it in the handshake. It is never 0.
uint64_t ReplicatedTypesHash(const Game& game);

}  // namespace tactus
