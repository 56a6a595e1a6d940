// Fields by name, and their lanes as the numbers and text that a program uses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "clients/c/core/games.h"
#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/math/fixed.h"

namespace tactus::capi {

// Fails unless the number is finite and fits. `what` names it in the error.
Result<Fixed> ToFixed(std::string_view what, double number);
inline double ToMilliseconds(TimeSpan span) {
  return static_cast<double>(span.raw()) / static_cast<double>(TimeSpan::Milliseconds(1).raw());
}

// Where a number, a vector or a text lies in a record's lanes. The text that it was parsed from must outlive
// it.
class FieldPath {
 public:
  // From a path such as "Inventory.slots.2.count". A list or an optional also has a "length", or "#" where a
  // field has that name.
  static Result<FieldPath> Parse(const GameSchema& schema, std::string_view path);
  // The same, for a path that leaves the record's name out.
  static Result<FieldPath> Parse(const RecordType& record, std::string_view path);

  // From a path that ends at a record, such as "Inventory" or "Inventory.slots.2". It is for SetDefaults.
  static Result<FieldPath> ParseRecord(const GameSchema& schema, std::string_view path);

  const RecordType& record() const { return *record_; }
  uint32_t lane() const { return lane_; }
  // How many numbers it has: one, or a vector's two or three. Fails for a text or a prototype.
  Result<uint32_t> Width() const;
  // What one step of a lane is worth, in world units, degrees or seconds.
  double unit() const;
  bool is_uint64() const { return kind_ == TypeKind::kUnsigned && type_->size == 64; }

  // Each takes the lanes of the whole record.
  Result<double> GetNumber(std::span<const Lane> lanes) const;
  Result<std::string> GetText(std::span<const Lane> lanes, const Content& content) const;
  // After an error the lanes are as they were.
  Status SetNumber(double number, std::span<Lane> lanes) const;
  Status SetText(std::string_view text, std::span<Lane> lanes, const Content& content) const;
  // Gives the record its own defaults, whatever default the field that holds it has.
  void SetDefaults(std::span<Lane> lanes) const;

 private:
  static constexpr size_t kMaxDepth = 16;
  // An optional or a list that the path goes into.
  struct Container {
    const TypeInfo* type = nullptr;
    uint32_t lane = 0;
    uint32_t item = 0;
  };

  static Result<FieldPath> Walk(const RecordType& record, std::string_view path, std::string_view steps);
  static Result<FieldPath> Walk(const GameSchema& schema, std::string_view path);
  // Passes on a path that ends at a value, and not at a record or a list.
  static Result<FieldPath> AtValue(Result<FieldPath> walked);
  Status Enter(std::string_view step);
  Status EnterItem(uint32_t item);
  Status CheckScalar() const;
  Result<Lane> ToLane(double number) const;
  Result<Lane> ParseLane(std::string_view text) const;
  // Makes the optionals and the list items on the way present.
  void Reach(std::span<Lane> lanes) const;
  Status Refuse(std::string_view why) const;

  std::string_view path_;
  const RecordType* record_ = nullptr;
  const TypeInfo* type_ = nullptr;
  // That of `type_`, but kFixed for a vector's axis, and kSigned for a length.
  TypeKind kind_ = TypeKind::kRecord;
  uint32_t lane_ = 0;
  std::array<Container, kMaxDepth> containers_;
  size_t depth_ = 0;
};

}  // namespace tactus::capi
