#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/codec/packed_encoder.h"
#include "sim/ghosts/codec/section_reader.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus {

// Decodes one client's stream of PACKED snapshots. It trusts nothing, and needs no game or world, so
// it is all that a thin client needs. It keeps the snapshots that the server may still use as baselines.
class PackedDecoder {
 public:
  // About 512 MB.
  static constexpr size_t kDefaultMaxValues = size_t{1} << 26;

  // A snapshot that holds more than `max_values` ids and lanes is refused.
  explicit PackedDecoder(std::shared_ptr<const GhostSchema> schema, size_t max_values = kDefaultMaxValues);

  // On success, acknowledge `sequence`. After an error the decoder is as it was:
  //   kOutOfRange          a newer snapshot came first, so drop this one
  //   kNotFound            a baseline is missing, so ask for the full state
  //   kResourceExhausted   it is over `max_values`
  //   kDataLoss            it is damaged
  // Snapshots delimit themselves. With `bytes_used`, more can follow in `bytes`.
  Result<GhostUpdate> Decode(uint64_t sequence, std::string_view bytes, size_t* bytes_used = nullptr);

 private:
  struct Decoded {
    uint64_t sequence = 0;
    // As it was coded, and as it was given out.
    std::shared_ptr<const GhostSnapshot> snapshot;
    std::shared_ptr<const GhostSnapshot> without_repeats;
  };
  struct Header {
    std::vector<const GhostSnapshot*> baselines;
    const GhostSnapshot* newest_without_repeats = nullptr;
    // Of the oldest baseline, or 0.
    uint64_t oldest_sequence = 0;
    bool usual = false;
  };

  Status ReadHeader(uint64_t sequence, internal::BitReader& in, Header& header, GhostSnapshot& snapshot,
                    GhostUpdate& update) const;
  void ReadOldSections(const Header& header, internal::BitReader& in, GhostSnapshot& snapshot,
                       GhostUpdate& update);
  void ReadNewSections(const Header& header, internal::BitReader& in, GhostSnapshot& snapshot,
                       GhostUpdate& update);
  void Keep(const std::shared_ptr<const GhostSection>& old, internal::BitReader& in, GhostSnapshot& snapshot);
  GhostLayoutKey ReadLayoutKey(internal::BitReader& in) const;

  std::shared_ptr<const GhostSchema> schema_;
  size_t max_values_;
  // Oldest first.
  std::deque<Decoded> history_;
  internal::SectionReader reader_;
};

}  // namespace tactus
