#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ghosts/codec/bit_stream.h"
#include "sim/ghosts/codec/channel_coder.h"
#include "sim/ghosts/codec/section_model.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus {

// What the encoder asks of the world, at the snapshot's frame. The answers are the same for every client.
class GhostFates {
 public:
  virtual ~GhostFates() = default;

  // Of a ghost that has left a section.
  virtual bool StillExists(Entity ghost) const = 0;
  // Of a ghost that has joined one; empty if it is not known.
  virtual std::optional<int64_t> SpawnTick(Entity ghost) const = 0;
};

// The second step of encoding: writes one section against its baselines. The bits depend on nothing
// else but the fates, so clients that share all three share them. Reuse one, since it keeps its memory.
class SectionWriter {
 public:
  // Writes which ghosts came, went and are held. Each of the layout's fields must follow, in order, and then
  // Finish. The arguments must outlive those calls.
  void Begin(const GhostSection& section, const internal::SectionBaselines& baselines,
             const GhostFates& fates);
  void Finish(internal::BitWriter& out) const;

  const GhostLayout& layout() const { return *section_->layout; }
  size_t fields_left() const { return layout().fields().size() - next_field_; }
  // The component that the next field belongs to. One must be left.
  const GhostComponent& next_component() const {
    return *layout().parts()[layout().fields()[next_field_].part].component;
  }

  // Writes the next field, or does nothing if none is left.
  void WriteField();
  // The same for a field that is known to equal the baseline in every row, and the prototype in new
  // rows. It skips the comparison.
  void WriteUnchangedField();
  void WriteRemainingFields();

  // Whether a section that was written in full differs from its newest baseline.
  bool changed() const { return changed_; }

 private:
  void WriteMembership(const GhostFates& fates);
  void WriteArrivals(const GhostFates& fates);
  // Whether the section and its two newest baselines share the columns of a field. They must be steady.
  bool IsShared(const GhostLayout::Field& field) const;
  bool ChannelChanged(GhostLayout::Channel channel) const;
  void NoteChange(GhostLayout::Channel channel, bool changed);
  void WriteChannel(GhostLayout::Channel channel);
  void WriteBuffer(uint32_t buffer);

  const GhostSection* section_ = nullptr;
  // What changed, and then the values that did.
  internal::BitWriter outline_;
  internal::BitWriter values_;
  // So far, just the channels that changed last time have changed, so the outline need not be sent.
  bool routine_ = false;
  size_t next_field_ = 0;
  bool changed_ = false;
  internal::SectionModel model_;
  internal::ChannelCoder coder_;
  std::vector<uint32_t> rows_;
  std::array<std::vector<Lane>, internal::kMaxChannelWidth> gathered_;
};

}  // namespace tactus
