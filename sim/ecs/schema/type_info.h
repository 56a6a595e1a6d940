// What field lists say, at run time. Loading, saving, hashing and replication all work from this.
//
// Outside its C++ struct, a value is a run of 64-bit lanes that is the same on every platform:
//
//   bool, integer, enum   1 lane: the number (a uint64 by its bits)
//   Fixed, Angle, TimeSpan  1 lane: the raw value
//   Vec2, Vec3            2 or 3 lanes of Fixed
//   Entity, ProtoId       1 lane: the id, or the id's hash
//   Text<N>               N/8 lanes, rounded up: little-endian bytes, then zeros
//   std::optional<T>      1 lane that is 0 or 1, then T's lanes (zeros if absent)
//   List<T, N>            1 lane for the size, then N times T's lanes (zeros past the size)
//   record                its fields' lanes, in order of field name
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/rules_version.h"

namespace tactus {
namespace internal {
struct EarlierLayout;
}  // namespace internal

using Lane = int64_t;

// The spec of a built-in record, system or group has a name that starts with this. Its short name is the
// rest, which it goes by unless the game has taken that name for something of its own.
inline constexpr std::string_view kBuiltinPrefix = "tactus.";

constexpr std::string_view ShortName(std::string_view name) {
  return name.starts_with(kBuiltinPrefix) ? name.substr(kBuiltinPrefix.size()) : name;
}

// Splits "Position.value" or "tactus.Position.value" into the record's name and the rest, which may be empty.
constexpr std::pair<std::string_view, std::string_view> SplitFieldPath(std::string_view path) {
  const size_t dot = path.find('.', path.size() - ShortName(path).size());
  return {path.substr(0, dot), dot == std::string_view::npos ? "" : path.substr(dot + 1)};
}

// The numbers are stored in world images.
enum class TypeKind : uint8_t {
  kBool = 0,
  kSigned = 1,
  kUnsigned = 2,
  kEnum = 3,
  kFixed = 4,
  kVec2 = 5,
  kVec3 = 6,
  kAngle = 7,
  kTimeSpan = 8,
  kEntity = 9,
  kProtoId = 10,
  kText = 11,
  kOptional = 12,
  kList = 13,
  kRecord = 14,
};

// Where a component exists, or where a system runs.
enum class Side : uint8_t { kShared, kServerOnly, kClientOnly };

// What a record is for. The numbers are stored in world images.
enum class RecordRole : uint8_t {
  kPart = 0,  // A field of another record.
  kComponent = 1,
  kBuffer = 2,  // The item of a variable-length component.
  kSingleton = 3,
  kInput = 4,
  kPrototype = 5,
  kCommand = 6,
  kEvent = 7,
};

// How a TimeSpan field relates to the world's clock. All but kNone shift when a pause ends.
enum class DeadlineKind : uint8_t { kNone, kPlain, kCountdown, kTimer };

// Which clients get a field or a component of a ghost. A ghost's team is its GhostTeam, or else the team of
// its owner's seat. The numbers up to kNobody are sent in schemas.
enum class Audience : uint8_t {
  kAll = 0,
  kOwner = 1,
  kOthers = 2,  // All but its owner.
  kNobody = 3,
  kTeam = 4,         // Its owner and the players of its team.
  kTeamIfOwned = 5,  // As kTeam, but everyone if the ghost has neither an owner nor a team.
};

// Which clients get it, by how they show the ghost. The numbers are sent in schemas.
enum class SendFor : uint8_t { kAny = 0, kPredicted = 1, kInterpolated = 2 };

struct SendRule {
  Audience audience = Audience::kAll;
  SendFor mode = SendFor::kAny;

  constexpr bool DependsOnTeam() const {
    return audience == Audience::kTeam || audience == Audience::kTeamIfOwned;
  }
  // Whether such a client's layout has a place for it. What depends on the team has one in every layout, and
  // the server decides for each ghost whether to fill it.
  constexpr bool Includes(bool owner, bool predicted) const {
    return audience != Audience::kNobody && audience != (owner ? Audience::kOthers : Audience::kOwner) &&
           (mode == SendFor::kAny || mode == (predicted ? SendFor::kPredicted : SendFor::kInterpolated));
  }
};

struct FieldOptions {
  // Files and API calls must keep a scalar's raw lane in this range. Systems are not held to it.
  Lane min = std::numeric_limits<Lane>::min();
  Lane max = std::numeric_limits<Lane>::max();
  // A prototype or a command must give the field.
  bool required = false;
  DeadlineKind deadline = DeadlineKind::kNone;
  SendRule send;
  // Interpolated ghosts get it in this many steps to a unit, a turn or a second. 0 sends it exactly.
  uint32_t steps = 0;
  // Clients blend it between snapshots, instead of switching at each.
  bool interpolated = false;
  // The version of the built-in rules that added it to a built-in record.
  uint32_t since = kFirstRulesVersion;
};

struct FieldInfo;

struct TypeInfo {
  TypeKind kind = TypeKind::kRecord;
  uint32_t lane_count = 0;
  // An integer's bits, a text's bytes or a list's items.
  uint32_t size = 0;
  // A record's short name, or the full name of the kind of prototype that a ProtoId refers to.
  std::string name;
  // An enum's names, by value.
  std::vector<std::string> enum_names;
  // What an optional or a list holds.
  std::shared_ptr<const TypeInfo> element;
  // A record's fields as declared, at most 64, and the lanes of a default-constructed one.
  std::vector<FieldInfo> fields;
  std::vector<Lane> defaults;

  const FieldInfo* FindField(std::string_view field_name) const;
  // In order of name, which is that of their lanes.
  std::vector<const FieldInfo*> FieldsByName() const;
  // Whether `test` holds for a field at any depth.
  bool AnyField(FunctionRef<bool(const FieldInfo&)> test) const;
  // The least and the greatest lane of an integer. A uint64's values from 2^63 on are left out.
  std::pair<Lane, Lane> IntegerRange() const;

  // These three are for a list, or an optional, which is a list of at most one. Any lanes are safe.
  Lane capacity() const { return kind == TypeKind::kList ? size : 1; }
  size_t ItemCount(std::span<const Lane> lanes) const {
    return static_cast<size_t>(std::clamp<Lane>(lanes[0], 0, capacity()));
  }
  template <class L>
  std::span<L> Item(std::span<L> lanes, size_t index) const {
    return lanes.subspan(1 + index * element->lane_count, element->lane_count);
  }
};

struct FieldInfo {
  std::string name;
  TypeInfo type;
  uint32_t first_lane = 0;
  FieldOptions options;
  // For a timer or a countdown, the lane of its interval.
  uint32_t interval_lane = 0;

  // This field's part of its record's lanes.
  template <class L>
  std::span<L> In(std::span<L> record) const {
    return record.subspan(first_lane, type.lane_count);
  }
};

struct RecordOptions {
  RecordRole role = RecordRole::kPart;
  Side side = Side::kShared;
  bool enableable = false;
  // Only the engine or its own system sets it: files and API calls cannot.
  bool managed = false;
  // Of a command: the tests do not fail if no simulated player gets one accepted.
  bool may_always_be_refused = false;
  SendRule send;

  // Whether no client of a server needs the record. One that a client sends or gets is always needed.
  constexpr bool StaysOnServer() const {
    return side == Side::kServerOnly && role != RecordRole::kInput && role != RecordRole::kCommand &&
           role != RecordRole::kEvent;
  }
};

// A component, prototype kind, command or event. There is one for each C++ type, and it lives as
// long as the process.
struct RecordType : TypeInfo {
  // As its spec has it: "Health", or "tactus.Position" for a built-in. It is unique in a game, as the short
  // name is not. What is stored or sent uses Game::NameOf.
  std::string full_name;
  RecordOptions options;
  // Dense, for look-up tables. It differs between runs, so no result may depend on it.
  uint32_t index = 0;
  // Of the C++ struct; 0 for a tag.
  uint32_t byte_size = 0;
  // A hash of the record's short name and its fields' names.
  uint64_t signature = 0;
  // Null unless it has gained fields since the first version of the built-in rules.
  std::shared_ptr<const std::vector<internal::EarlierLayout>> earlier_layouts;
  bool has_deadlines = false;
  // The lanes that hold an Entity, at any depth. That of an absent one is 0, which is never alive.
  std::vector<uint32_t> entity_lanes;
  // Converts `count` structs to lanes.
  void (*pack)(const void* records, size_t count, Lane* lanes) = nullptr;
  // Constructs `count` structs. Any lanes are safe: a value that does not fit is cut to one that does.
  void (*unpack)(const Lane* lanes, size_t count, void* records) = nullptr;

  bool is_buffer() const { return options.role == RecordRole::kBuffer; }
  bool is_client_only() const { return options.side == Side::kClientOnly; }
};

// The order of records in tables and hashes, which is the same in every game: by short name, and then a
// game's own before a built-in.
inline bool NameIsLess(const RecordType* a, const RecordType* b) {
  const int order = a->name.compare(b->name);
  return order != 0 ? order < 0 : a->full_name.size() < b->full_name.size();
}

// A record held as lanes. A buffer's lanes are those of all its items.
struct RecordValue {
  const RecordType* type = nullptr;
  std::vector<Lane> lanes;
  bool enabled = true;

  // An empty buffer, or a record with its default fields.
  static RecordValue Default(const RecordType& type);

  friend bool operator==(const RecordValue&, const RecordValue&) = default;
};

// A change to some fields of a component. It adds the component, with defaults, where it is missing.
struct Patch {
  static constexpr uint64_t kAllFields = ~uint64_t{0};

  const RecordType* type = nullptr;
  // As in RecordValue. Only the lanes of the chosen fields are read.
  std::vector<Lane> lanes;
  // Bit i chooses type->fields[i]. Any bit replaces all of a buffer's items.
  uint64_t fields = kAllFields;
  std::optional<bool> enabled;

  void ApplyTo(RecordValue& value) const;
};

// A text field's lanes. PackText's text must fit.
void PackText(std::string_view text, std::span<Lane> lanes);
std::string_view UnpackText(std::span<const Lane> lanes);

// As a user would read it: "fixed", "int32", "optional<entity>", "list<LootEntry, 8>".
std::string TypeName(const TypeInfo& type);

}  // namespace tactus
