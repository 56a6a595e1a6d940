#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/ghosts/model/quantizer.h"

namespace tactus {

// One kind of ghost, as one kind of client sees it. A snapshot's sections are in this order.
struct GhostLayoutKey {
  Domain domain = Domain::kGame;
  // 1 plus an index into the schema's prototypes, or 0 for none.
  uint32_t prototype = 0;
  // The client gets the owner's fields. It is false where owners and others get the same.
  bool owner = false;
  // The client predicts these ghosts, and so gets exact values.
  bool predicted = false;
  // Indexes into the schema's components, rising.
  std::vector<uint32_t> components;

  friend auto operator<=>(const GhostLayoutKey&, const GhostLayoutKey&) = default;
};

// The components that are in the list or in the prototype, but not in both. Doing it twice gives the list
// back.
std::vector<uint32_t> ToggleAgainstPrototype(const GhostSchema& schema, uint32_t prototype,
                                             std::span<const uint32_t> components);

// Which lanes of which components a section holds, and how. Both ends work it out from the key.
class GhostLayout {
 public:
  // One lane that is sent.
  struct Column {
    // In the component's lanes.
    uint32_t lane;
    Quantizer quantizer;
    // The prototype's value, quantised.
    Lane initial;
    bool interpolated;
  };
  // Columns that are coded together: a vector's axes, or one scalar.
  struct Channel {
    uint32_t first_column;
    uint32_t width;
  };
  // The unit that has one "changed" bit: a field's channels, an enabled flag's channel, or a buffer.
  struct Field {
    uint32_t first_channel = 0;
    uint32_t channel_count = 0;
    std::optional<uint32_t> buffer;
    // The index of its component among the parts.
    uint32_t part = 0;
  };
  struct Buffer {
    // The sent lanes of one item; `initial` is that of a default item.
    std::vector<Column> item;
    // The prototype's items, quantised.
    std::vector<Lane> initial;
  };
  // One component.
  struct Part {
    const GhostComponent* component;
    // The prototype's lanes, or the defaults. The lanes that are not sent keep these.
    std::span<const Lane> initial;
    uint32_t first_column = 0;
    uint32_t column_count = 0;
    // It comes straight after the others.
    std::optional<uint32_t> enabled_column;
    std::optional<uint32_t> buffer;
  };

  // The key's indexes must be in range.
  GhostLayout(std::shared_ptr<const GhostSchema> schema, GhostLayoutKey key);

  const GhostSchema& schema() const { return *schema_; }
  const GhostLayoutKey& key() const { return key_; }
  // Empty for a ghost that was spawned from none.
  std::string_view prototype_id() const;

  // One for each of key().components.
  std::span<const Part> parts() const { return parts_; }
  // Null if these ghosts lack the component.
  const Part* FindPart(const RecordType& type) const;
  std::span<const Column> columns() const { return columns_; }
  std::span<const Channel> channels() const { return channels_; }
  std::span<const Field> fields() const { return fields_; }
  std::span<const Buffer> buffers() const { return buffers_; }

 private:
  void AddPart(uint32_t component_index);
  void AddBuffer(Part& part, std::span<const Lane> initial_items);
  // Appends the lanes of a field that this client gets.
  void AddColumns(const GhostComponent& component, const FieldInfo& field, std::span<const Lane> initial,
                  std::vector<Column>& columns) const;
  void AddField(const GhostComponent& component, uint32_t first_column);

  std::shared_ptr<const GhostSchema> schema_;
  GhostLayoutKey key_;
  std::vector<Part> parts_;
  std::vector<Column> columns_;
  std::vector<Channel> channels_;
  std::vector<Field> fields_;
  std::vector<Buffer> buffers_;
};

}  // namespace tactus
