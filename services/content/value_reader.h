// Converts nodes to lanes, as field lists direct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "services/content/prototype_set.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::content {

// Reports each fault at its own node. `what` names the value in errors, as in "Seek.target".
class ValueReader {
 public:
  ValueReader(const PrototypeSet& prototypes, int dimensions, Diagnostics& diagnostics)
      : prototypes_(prototypes), dimensions_(dimensions), diagnostics_(diagnostics) {}

  // Writes the given fields over `lanes`, and returns them as in Patch::fields. Any key that is neither a
  // field nor one of `other_keys` is an error.
  uint64_t ReadFields(const TypeInfo& record, const Entries& entries, std::span<Lane> lanes,
                      std::string_view what, std::span<const std::string_view> other_keys = {}) const;

  // Reports each field that was not given, and is required or has a default that cannot stand.
  void CheckOmitted(const TypeInfo& record, uint64_t given, std::span<const Lane> lanes,
                    std::string_view what, Place place) const;

  // A record that nothing will add to. `lanes` holds its defaults.
  void ReadRecord(const TypeInfo& record, const Node& node, std::span<Lane> lanes,
                  std::string_view what) const;

  // A buffer's item: a record, or the bare value of its only field.
  void ReadItem(const TypeInfo& record, const Node& node, std::span<Lane> lanes, std::string_view what) const;

 private:
  // Where a node is read to.
  struct Target {
    const TypeInfo& type;
    const FieldOptions& limits;
    std::span<Lane> lanes;
    std::string_view what;
  };

  void Read(const Node& node, const Target& target) const;
  void ReadContainer(std::span<const Node* const> items, const Target& target) const;
  void ReadEnum(const Node& node, const Target& target) const;
  void ReadProtoId(const Node& node, const Target& target) const;
  void ReadVector(const Node& node, const Target& target) const;
  void ReadAxes(const Node& node, const Target& target) const;
  void ReadNumber(const Node& node, const Target& target, size_t lane) const;
  void CheckLimits(const Node& node, const Target& target) const;
  Status Check(const FieldInfo& field, std::span<const Lane> lanes) const;

  const PrototypeSet& prototypes_;
  int dimensions_;
  Diagnostics& diagnostics_;
};

}  // namespace tactus::content
