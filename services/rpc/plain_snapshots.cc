#include "services/rpc/plain_snapshots.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "services/rpc/value_writer.h"
#include "services/rpc/wire_writer.h"
#include "sim/ecs/components.h"
#include "sim/ghosts/model/snapshot_diff.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {
namespace {

using google::protobuf::ListValue;
using google::protobuf::Struct;
using google::protobuf::Value;
using Part = GhostLayout::Part;

// A buffer goes out in runs of about this many lanes, which take well under a part.
constexpr size_t kRunLanes = 4096;
// The fields of a map's entry.
constexpr int kKey = 1;
constexpr int kValue = 2;

// Bit i is set if a client with this layout gets the component's field i.
uint64_t SentFields(const GhostLayout& layout, const Part& part) {
  const std::vector<FieldInfo>& fields = part.component->type.fields;
  uint64_t sent = 0;
  for (size_t i = 0; i < fields.size(); ++i)
    sent |= uint64_t{fields[i].options.send.Includes(layout.key().owner, layout.key().predicted)} << i;
  return sent;
}

const Part* FindPart(const GhostLayout& layout, const Part& like) {
  const auto found = std::ranges::find(layout.parts(), like.component, &Part::component);
  return found == layout.parts().end() ? nullptr : &*found;
}

// For two rows of one layout.
bool PartIsEqual(const Part& part, const GhostRef& a, const GhostRef& b) {
  const uint32_t end = part.first_column + part.column_count + (part.enabled_column ? 1 : 0);
  for (uint32_t column = part.first_column; column < end; ++column) {
    if (a.section->Value(column, a.row) != b.section->Value(column, b.row)) return false;
  }
  return !part.buffer ||
         std::ranges::equal(a.section->Items(*part.buffer, a.row), b.section->Items(*part.buffer, b.row));
}

// Writes parts, each a serialised v1::Snapshot with only ghosts, and the ids of those that are gone.
class GhostWriter {
 public:
  explicit GhostWriter(const netplay::PlainChange& change) : change_(change), values_(change.content) {}

  void Write(const GhostRef* before, const GhostRef* after) {
    StartEntry();
    if (after == nullptr) {
      const bool exists = change_.fates.StillExists(before->id());
      return out_.Varint(exists ? v1::Snapshot::kLeftViewFieldNumber : v1::Snapshot::kDespawnedFieldNumber,
                         before->id().id());
    }
    const size_t start = out_.size();
    bool empty = false;
    WriteEntry(after->id(), [&] {
      const size_t after_id = out_.size();
      WriteChanges(before, *after);
      empty = out_.size() == after_id;
    });
    if (empty) out_.Rewind(start);  // Only its layout changed.
    WriteLongBuffers(after->id());
  }

  std::vector<std::string> Finish() && {
    if (out_.size() > 0) parts_.push_back(out_.Take());
    return std::move(parts_);
  }

 private:
  // The items that did not fit a ghost's first entry.
  struct LongBuffer {
    const TypeInfo* type;
    uint64_t fields;
    std::vector<Lane> lanes;
  };

  static size_t RunOf(const TypeInfo& item) {
    return std::max<size_t>(kRunLanes / item.lane_count, 1) * item.lane_count;
  }

  void StartEntry() {
    if (out_.size() >= netplay::kPartBytes) parts_.push_back(out_.Take());
  }

  template <class Fn>
  void WriteEntry(Entity ghost, Fn write) {
    out_.Nested(v1::Snapshot::kGhostsFieldNumber, [&] {
      out_.Varint(v1::Ghost::kIdFieldNumber, ghost.id());
      write();
    });
  }

  template <class Fn>
  void WriteMapEntry(int field, std::string_view key, Fn write_value) {
    out_.Nested(field, [&] {
      out_.Text(kKey, key);
      out_.Nested(kValue, write_value);
    });
  }

  void WriteChanges(const GhostRef* before, const GhostRef& after) {
    const GhostLayout& layout = *after.section->layout;
    const GhostLayout* const old = before == nullptr ? nullptr : before->section->layout.get();
    if (old == nullptr) WriteSpawn(after.id(), layout);
    if (layout.key().predicted != (old != nullptr && old->key().predicted))
      out_.Varint(v1::Ghost::kPredictedFieldNumber, layout.key().predicted ? 1 : 0);
    if (old != nullptr && old != &layout) {
      for (const Part& part : old->parts()) {
        if (KeptPart(layout, *old, part) == nullptr)
          out_.Text(v1::Ghost::kRemovedComponentsFieldNumber, part.component->type.name);
      }
    }
    for (const Part& part : layout.parts()) {
      if (old != &layout) {
        WriteComponent(after, part, before, old == nullptr ? nullptr : KeptPart(*old, layout, part));
      } else if (!PartIsEqual(part, *before, after)) {
        WriteComponent(after, part, before, &part);
      }
    }
  }

  // The same component in another layout, if the client gets the same fields of it there.
  static const Part* KeptPart(const GhostLayout& other, const GhostLayout& layout, const Part& part) {
    const Part* const found = FindPart(other, part);
    return found != nullptr && SentFields(other, *found) == SentFields(layout, part) ? found : nullptr;
  }

  void WriteSpawn(Entity ghost, const GhostLayout& layout) {
    out_.Varint(v1::Ghost::kSpawnedFieldNumber, 1);
    if (!layout.prototype_id().empty()) out_.Text(v1::Ghost::kPrototypeFieldNumber, layout.prototype_id());
    if (ghost.domain() == Domain::kHidden) {
      const bool is_seat = layout.FindPart(TypeOf<Seat>()) != nullptr;
      out_.Varint(v1::Ghost::kKindFieldNumber, is_seat ? v1::Ghost::KIND_SEAT : v1::Ghost::KIND_SINGLETON);
    }
    const int64_t now = change_.snapshot.tick;
    const std::optional<int64_t> tick = change_.fates.SpawnTick(ghost);
    if (tick && ArrivesAsSpawn(change_.baseline, now, ghost, *tick))
      out_.Varint(v1::Ghost::kSpawnTickFieldNumber, static_cast<uint64_t>(std::min(*tick, now)));
  }

  // Whole, unless the client has it as `old_part` of `before`.
  void WriteComponent(const GhostRef& ghost, const Part& part, const GhostRef* before, const Part* old_part) {
    const GhostComponent& component = *part.component;
    const bool enabled = ghost.section->IsEnabled(part, ghost.row);
    ghost.section->Read(part, ghost.row, lanes_);
    uint64_t fields = SentFields(*ghost.section->layout, part);
    bool switched = component.enableable;
    if (old_part != nullptr) {
      before->section->Read(*old_part, before->row, old_lanes_);
      fields &= ChangedFields(component);
      switched = enabled != before->section->IsEnabled(*old_part, before->row);
      if (fields == 0 && !switched) return;
    }
    WriteMapEntry(v1::Ghost::kComponentsFieldNumber, component.type.name, [&] {
      if (switched) out_.Varint(v1::Component::kEnabledFieldNumber, enabled ? 1 : 0);
      if (fields == 0) return;
      if (component.is_buffer) return WriteBuffer(component.type, fields);
      out_.Nested(v1::Component::kFieldsFieldNumber, [&] { WriteFields(component.type, lanes_, fields); });
    });
  }

  uint64_t ChangedFields(const GhostComponent& component) const {
    if (component.is_buffer) return lanes_ == old_lanes_ ? 0 : Patch::kAllFields;
    uint64_t changed = 0;
    for (size_t i = 0; i < component.type.fields.size(); ++i) {
      const FieldInfo& field = component.type.fields[i];
      changed |= uint64_t{!std::ranges::equal(field.In(std::span(lanes_)), field.In(std::span(old_lanes_)))}
                 << i;
    }
    return changed;
  }

  void WriteBuffer(const TypeInfo& item, uint64_t fields) {
    const std::span<const Lane> first = std::span(lanes_).first(std::min(lanes_.size(), RunOf(item)));
    out_.Nested(v1::Component::kItemsFieldNumber, [&] { WriteItems(item, first, fields); });
    if (first.size() < lanes_.size())
      long_buffers_.push_back({&item, fields, {lanes_.begin() + std::ssize(first), lanes_.end()}});
  }

  void WriteLongBuffers(Entity ghost) {
    for (const LongBuffer& buffer : long_buffers_) {
      for (std::span<const Lane> rest = buffer.lanes; !rest.empty();) {
        const std::span<const Lane> run = rest.first(std::min(rest.size(), RunOf(*buffer.type)));
        rest = rest.subspan(run.size());
        StartEntry();
        WriteEntry(ghost, [&] {
          WriteMapEntry(v1::Ghost::kMoreItemsFieldNumber, buffer.type->name,
                        [&] { WriteItems(*buffer.type, run, buffer.fields); });
        });
      }
    }
    long_buffers_.clear();
  }

  void WriteItems(const TypeInfo& item, std::span<const Lane> lanes, uint64_t fields) {
    for (; !lanes.empty(); lanes = lanes.subspan(item.lane_count)) {
      out_.Nested(ListValue::kValuesFieldNumber, [&] {
        out_.Nested(Value::kStructValueFieldNumber, [&] { WriteFields(item, lanes, fields); });
      });
    }
  }

  void WriteFields(const TypeInfo& record, std::span<const Lane> lanes, uint64_t fields) {
    for (size_t i = 0; i < record.fields.size(); ++i) {
      if ((fields >> i & 1) == 0) continue;
      const FieldInfo& field = record.fields[i];
      out_.Nested(Struct::kFieldsFieldNumber, [&] {
        out_.Text(kKey, field.name);
        WriteValue(field.type, field.In(lanes));
      });
    }
  }

  // Numbers and vectors are nearly all that changes. The rest go through a message.
  void WriteValue(const TypeInfo& type, std::span<const Lane> lanes) {
    const auto is_number = [](Lane lane) { return ExactNumber(TypeKind::kFixed, lane).has_value(); };
    const bool is_vector = type.kind == TypeKind::kVec2 || type.kind == TypeKind::kVec3;
    if (const std::optional<double> number = ExactNumber(type.kind, lanes[0])) {
      WriteNumber(kValue, *number);
    } else if (is_vector && std::ranges::all_of(lanes, is_number)) {
      out_.Nested(kValue, [&] {
        out_.Nested(Value::kListValueFieldNumber, [&] {
          for (const Lane lane : lanes)
            WriteNumber(ListValue::kValuesFieldNumber, Fixed::FromRaw(lane).ToDouble());
        });
      });
    } else {
      Value value;
      values_.Write(type, lanes, value);
      out_.Message(kValue, value);
    }
  }

  void WriteNumber(int field, double number) {
    out_.Header(field, 1 + sizeof number);
    out_.Double(Value::kNumberValueFieldNumber, number);
  }

  const netplay::PlainChange& change_;
  const ValueWriter values_;
  WireWriter out_;
  std::vector<std::string> parts_;
  // The component that is being written, as it is and as it was.
  std::vector<Lane> lanes_;
  std::vector<Lane> old_lanes_;
  std::vector<LongBuffer> long_buffers_;
};

v1::Snapshot EventPiece(const Content& content, const netplay::TimedEvent& timed) {
  v1::Snapshot piece;
  v1::Event& event = *piece.add_events();
  event.set_type(content.game().NameOf(*timed.value.type));
  event.set_tick(timed.tick);
  if (timed.recipient) event.set_player(*timed.recipient);
  ValueWriter(content).WriteFields(*timed.value.type, timed.value.lanes, *event.mutable_fields());
  return piece;
}

class Encoder final : public netplay::PlainEncoder {
 public:
  std::vector<std::string> EncodeGhosts(const netplay::PlainChange& change) const override {
    GhostWriter writer(change);
    ForEachChangedGhost(change.baseline, change.snapshot,
                        [&](const GhostRef* before, const GhostRef* after) { writer.Write(before, after); });
    return std::move(writer).Finish();
  }

  std::vector<std::string> EncodeHeads(const netplay::PlainChange& change, size_t ghost_parts,
                                       const netplay::EventBatch& events) const override {
    // Events start in the last message that has ghosts.
    std::vector<std::string> heads(std::max<size_t>(ghost_parts, 1));
    for (const auto& event : events.events) {
      if (heads.back().size() >= netplay::kPartBytes) heads.emplace_back();
      EventPiece(change.content, *event).AppendToString(&heads.back());
    }
    v1::Snapshot header;
    header.set_epoch(change.epoch);
    header.set_frame(static_cast<int64_t>(change.snapshot.frame));
    header.set_tick(change.snapshot.tick);
    header.set_paused(change.snapshot.paused);
    header.set_full(change.baseline == nullptr);
    for (std::string& head : heads) {
      const bool last = &head == &heads.back();
      header.set_more(!last);
      header.set_missed_events(last ? events.missed : 0);
      header.AppendToString(&head);
    }
    return heads;
  }
};

}  // namespace

const netplay::PlainEncoder& ProtobufPlainEncoder() {
  static const Encoder encoder;
  return encoder;
}

}  // namespace tactus::rpc
