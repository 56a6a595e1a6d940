// The PACKED encoding of snapshots. docs/wire-format.md specifies it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ghosts/codec/bit_stream.h"
#include "sim/ghosts/codec/hashed_list.h"
#include "sim/ghosts/codec/section_writer.h"
#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/ghosts/model/section_prefetch.h"

namespace tactus {

// A baseline is at most this many snapshots older than the one that uses it.
inline constexpr uint64_t kMaxBaselineAge = 127;

// A snapshot with its place in one client's stream. Sequence numbers start at 1.
struct NumberedSnapshot {
  uint64_t sequence = 0;
  std::shared_ptr<const GhostSnapshot> snapshot;
};

// Serves all of one world's clients, on one thread at a time.
class PackedEncoder {
 public:
  // Writes the fields of a section that SectionWriter::Begin has started.
  using FieldWriter = FunctionRef<void(SectionWriter&)>;

  // Call before each frame's snapshots. It forgets the sections that it kept for sharing.
  void BeginFrame();
  // Call before BeginFrame. It adds the last frame's baselines, which the next will use again or free.
  void Prefetch(internal::SectionPrefetch& sections) const;

  // The bytes do not hold the sequence number, which the transport carries. `baselines` are up to
  // three earlier snapshots that the client has, newest first; with none, the snapshot stands alone.
  // `also_left` are ghosts, in order of id, that left the view but are not in the newest baseline.
  std::string Encode(const NumberedSnapshot& current, std::span<const NumberedSnapshot> baselines,
                     std::span<const Entity> also_left, const GhostFates& fates, FieldWriter write_fields);

  // Since it was made. Those that it reused do not count.
  uint64_t sections_written() const { return sections_written_; }

 private:
  // A section that was written in this frame, and all that its bits depend on.
  struct EncodedSection {
    const GhostSection* section;
    // Its newest snapshot is null unless that has delayed spawns.
    internal::SectionBaselines baselines;
    // In `section_bits_`.
    size_t first_byte = 0;
    size_t bit_count = 0;
    bool changed = false;
  };

  // True if it is the usual one.
  bool WriteHeader(const NumberedSnapshot& current, std::span<const NumberedSnapshot> baselines,
                   std::span<const Entity> also_left, bool has_new_sections);
  void WriteLayoutKey(const GhostLayout& layout);
  void WriteEmptied(const GhostSection& old, std::span<const NumberedSnapshot> baselines,
                    const GhostFates& fates);
  // `likely` is its place in the newest baseline. The result lasts until the next call.
  const EncodedSection& EncodeSection(const GhostSection& section, size_t likely,
                                      const NumberedSnapshot& current,
                                      std::span<const NumberedSnapshot> baselines, const GhostFates& fates,
                                      FieldWriter write_fields);
  void Append(const EncodedSection& encoded) {
    out_.Append(section_bits_, encoded.first_byte, encoded.bit_count);
  }
  SectionWriter& WriterFor(const GhostSection& section, const GhostSection* old);

  SectionWriter writer_;
  internal::BitWriter out_;
  internal::HashedList<EncodedSection> encoded_;
  internal::BitWriter section_bits_;
  // These keep the addresses in `encoded_` from being reused.
  std::vector<std::shared_ptr<const GhostSnapshot>> owners_;
  // Whether it has the snapshots of the current call of Encode.
  bool has_owners_ = false;
  uint64_t sections_written_ = 0;
};

}  // namespace tactus
