// Codes one channel of one group of rows: predicts each value, and writes what is left over.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ghosts/codec/bit_stream.h"
#include "sim/ghosts/codec/section_model.h"

namespace tactus::internal {

struct ChannelInput {
  size_t row_count = 0;
  // How many of the arrays below are used.
  size_t width = 0;
  // Values and their differences wrap at this many bits.
  int bits = 64;
  bool moving = false;
  TickRatios ratios;
  std::array<SectionModel::History, kMaxChannelWidth> history{};
  // Only for new rows, which can each be coded against the one before.
  std::optional<std::array<Lane, kMaxChannelWidth>> chain_start;
};

ChannelInput InputOf(SectionModel& model, const GhostLayout& layout, GhostLayout::Channel channel,
                     RowGroup group);

// How the residuals' k is chosen.
struct ResidualCode {
  Tail tail = Tail::kLight;
  // Each row's k follows how unevenly it has moved.
  bool adaptive = false;
  int level = 0;
};

inline constexpr size_t kMaxFewRows = 16;
// Takes the place of ChannelCoder::Write for a still or moving group of up to kMaxFewRows rows, which cannot
// repay the setting up of vector loops.
void WriteFewRows(const SectionModel& model, const GhostLayout& layout, GhostLayout::Channel channel,
                  RowGroup group, BitWriter& out);

// Reuse one, since it keeps its memory.
class ChannelCoder {
 public:
  // Not for one moving row, which only WriteFewRows writes.
  void Write(const ChannelInput& input, const std::array<const Lane*, kMaxChannelWidth>& values,
             BitWriter& out);
  void Read(const ChannelInput& input, const std::array<Lane*, kMaxChannelWidth>& values, BitReader& in);

 private:
  void WriteResiduals(const ChannelInput& input, BitWriter& out);
  void ReadResiduals(const ChannelInput& input, BitReader& in);
  // Lists the rows that have a residual, and keeps only them if that saves bits. False if there are none.
  bool WriteSparseRows(const ChannelInput& input, BitWriter& out);
  ResidualCode ChooseCode(const ChannelInput& input) const;
  void FillKs(const ChannelInput& input, ResidualCode code);
  size_t coded_count() const { return residuals_[0].size(); }
  size_t RowOf(size_t coded) const { return sparse_ ? coded_rows_[coded] : coded; }

  // Zigzagged, for the coded rows.
  std::array<std::vector<uint64_t>, kMaxChannelWidth> residuals_;
  bool sparse_ = false;
  std::vector<uint32_t> coded_rows_;
  std::vector<uint32_t> activities_;
  std::vector<uint8_t> ks_;
};

}  // namespace tactus::internal
