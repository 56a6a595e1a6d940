// Converts nodes to lanes, as field lists direct. Files and API calls both use it, so they take the same
// forms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "sim/base/status.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::content {

// What a ValueReader needs to know of the file or the call that its values come from.
class ValueOrigin {
 public:
  // A call has no lines, so its errors number the items of lists.
  virtual bool is_call() const = 0;
  // Reports an id that names no prototype of this kind, or an abstract one.
  virtual void CheckId(std::string_view kind, const Node& id, std::string_view what) = 0;
  // Checks a value against its field's limits.
  virtual Status CheckLimits(const TypeInfo& type, const FieldOptions& limits,
                             std::span<const Lane> lanes) const = 0;

 protected:
  ~ValueOrigin() = default;
};

// Reports each fault at its own node. `what` names the record in errors, as "Seek" does in "Seek.target".
class ValueReader {
 public:
  ValueReader(ValueOrigin& origin, Diagnostics& diagnostics) : origin_(origin), diagnostics_(diagnostics) {}

  // Writes the given fields over `lanes`, and returns them as in Patch::fields. Any key that is neither a
  // field nor one of `other_keys` is an error. It may be any field misspelt, so all then count as given.
  uint64_t ReadFields(const TypeInfo& record, std::span<const Entry> entries, std::span<Lane> lanes,
                      std::string_view what, std::span<const std::string_view> other_keys = {});

  // Fills `lanes` with a buffer's items.
  void ReadItems(const TypeInfo& item, std::span<const Node* const> items, std::span<Lane> lanes,
                 std::string_view what);

  // Reports each field that was not given, and is required or has a default that cannot stand.
  void CheckOmitted(const TypeInfo& record, uint64_t given, std::span<const Lane> lanes,
                    std::string_view what, Place place) const;

 private:
  // Where a node is read to.
  struct Target {
    const TypeInfo& type;
    const FieldOptions& limits;
    std::span<Lane> lanes;
  };

  void Read(const Node& node, const Target& target);
  void ReadRecord(const Node& node, const Target& target);
  uint64_t ReadEntries(const TypeInfo& record, std::span<const Entry> entries, std::span<Lane> lanes,
                       std::span<const std::string_view> other_keys);
  void ReadContainer(std::span<const Node* const> items, const Target& target);
  void ReadEach(std::span<const Node* const> items, const Target& all, bool numbered);
  void ReadEnum(const Node& node, const Target& target) const;
  void ReadProtoId(const Node& node, const Target& target) const;
  void ReadVector(const Node& node, const Target& target) const;
  void ReadAxes(const Node& node, const Target& target) const;
  void ReadNumber(const Node& node, const Target& target, size_t lane) const;
  void Report(const Node& node, const Status& status) const;

  ValueOrigin& origin_;
  Diagnostics& diagnostics_;
  // Names the value that is being read.
  std::string what_;
};

}  // namespace tactus::content
