#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/ghosts/codec/bit_stream.h"
#include "sim/ghosts/codec/channel_coder.h"
#include "sim/ghosts/codec/section_model.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

// Reads what SectionWriter wrote. Reuse one, since it keeps its memory.
class SectionReader {
 public:
  // Starts a snapshot, whose sections can make this many values between them.
  void BeginSnapshot(size_t value_budget) { values_left_ = value_budget, over_budget_ = false; }
  bool over_budget() const { return over_budget_; }
  // Fails the reader if too few are left.
  bool Spend(uint64_t values, BitReader& in);

  // Adds to the update's lists. Null if the section is now empty, or the reader has failed.
  std::shared_ptr<const GhostSection> Read(std::shared_ptr<const GhostLayout> layout,
                                           const SectionBaselines& baselines, BitReader& in,
                                           GhostUpdate& update);

 private:
  void ReadMembership(const SectionBaselines& baselines, GhostUpdate& update);
  void ReadArrivals(const SectionBaselines& baselines, GhostUpdate& update);
  void ReadChanges(bool routine);
  void ReadValues();
  void KeepChannel(GhostLayout::Channel channel);
  void ReadChannel(GhostLayout::Channel channel);
  void ReadBuffer(uint32_t buffer, bool changed);

  GhostSection* section_ = nullptr;
  BitReader* in_ = nullptr;
  size_t values_left_ = 0;
  bool over_budget_ = false;
  SectionModel model_;
  ChannelCoder coder_;
  std::vector<uint32_t> rows_;
  // A flag for each channel and buffer, in the order of the fields.
  std::vector<uint8_t> changed_;
  std::vector<Entity> staying_;
  std::vector<Entity> arrivals_;
  std::array<std::vector<Lane>, kMaxChannelWidth> scattered_;
};

}  // namespace tactus::internal
