// A StateDump as bytes: format, frame, lane count, runs that cover the lanes, and a checksum of it all.
//
// A run is its length and a stride, then each lane's difference from the one a stride before it in the run,
// which is the same field of the previous entity. A byte before every eight says which are not 0.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/math/wide.h"
#include "sim/netplay/diagnosis/dump_layout.h"
#include "sim/netplay/diagnosis/state_dump.h"

namespace tactus {
namespace {

constexpr uint64_t kFormat = 1;
constexpr size_t kGroupLanes = 8;
constexpr size_t kChecksumBytes = 8;

// A stride of 0 predicts nothing.
Lane Predicted(std::span<const Lane> run, size_t index, size_t stride) {
  return stride != 0 && index >= stride ? run[index - stride] : 0;
}

void WriteRun(std::span<const Lane> run, size_t stride, std::string& bytes) {
  if (run.empty()) return;
  ByteWriter out(bytes);
  out.Unsigned(run.size());
  out.Unsigned(stride);
  for (size_t first = 0; first < run.size(); first += kGroupLanes) {
    const size_t mask_at = bytes.size();
    bytes.push_back(0);
    unsigned mask = 0;
    for (size_t i = first; i < std::min(first + kGroupLanes, run.size()); ++i) {
      const Lane difference = WrappingSub(run[i], Predicted(run, i, stride));
      if (difference == 0) continue;
      mask |= 1u << (i - first);
      out.Signed(difference);
    }
    bytes[mask_at] = static_cast<char>(mask);
  }
}

// Fills the start of `rest`, and returns how many lanes.
size_t ReadRun(ByteReader& in, std::span<Lane> rest) {
  const std::span<Lane> run = rest.first(static_cast<size_t>(in.AtMost(rest.size())));
  const auto stride = static_cast<size_t>(in.AtMost(run.size()));
  if (run.empty()) in.Fail();
  unsigned mask = 0;
  for (size_t i = 0; i < run.size() && in.ok(); ++i, mask >>= 1) {
    if (i % kGroupLanes == 0) {
      const std::string_view byte = in.Raw(1);
      mask = byte.empty() ? 0 : static_cast<uint8_t>(byte[0]);
    }
    run[i] = WrappingAdd(Predicted(run, i, stride), (mask & 1) != 0 ? in.Signed() : 0);
  }
  return run.size();
}

}  // namespace

std::string StateDump::Encode() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.Unsigned(kFormat);
  out.Unsigned(frame_);
  out.Unsigned(size_);
  const Lane* written = lanes().data();
  const auto write_through = [&](std::span<const Lane> run, size_t stride) {
    if (run.size() <= stride) return;
    WriteRun({written, run.data()}, 0, bytes);
    WriteRun(run, stride, bytes);
    written = run.data() + run.size();
  };
  const internal::DumpLayout layout = internal::ReadDumpLayout(lanes()).value_or(internal::DumpLayout());
  for (const internal::DumpDomain& domain : layout.domains) {
    write_through(domain.free_ids, 1);
    for (const internal::DumpTable& table : domain.tables) {
      write_through(table.entities, 1);
      for (const internal::DumpColumn& column : table.columns) {
        write_through(column.row_ends, 1);
        write_through(column.items, column.item_lanes);
        write_through(column.disabled_rows, 1);
      }
    }
  }
  WriteRun({written, lanes().data() + size_}, 0, bytes);
  out.Word(HashBytes(bytes));
  return bytes;
}

Result<StateDump> StateDump::Decode(std::string_view bytes, size_t max_bytes) {
  const std::string_view body = bytes.substr(0, bytes.size() - std::min(bytes.size(), kChecksumBytes));
  if (body.empty() || ByteReader(bytes.substr(body.size())).Word() != HashBytes(body))
    return DataLoss("the state dump does not match its checksum");
  ByteReader in(body);
  if (const uint64_t format = in.Unsigned(); format != kFormat)
    return FailedPrecondition(Concat("the state dump has format ", format, ", not ", kFormat));
  StateDump dump;
  dump.frame_ = in.Unsigned();
  const uint64_t size = in.AtMost(uint64_t{body.size()} * kGroupLanes);
  if (size > max_bytes / sizeof(Lane))
    return ResourceExhausted(Concat("the state dump holds more than the limit of ", max_bytes, " bytes"));
  dump.lanes_.resize(static_cast<size_t>(size));
  while (dump.size_ < size && in.ok()) dump.size_ += ReadRun(in, std::span(dump.lanes_).subspan(dump.size_));
  if (!in.ok() || !in.rest().empty() || !internal::ReadDumpLayout(dump.lanes()))
    return DataLoss("the state dump is malformed");
  return dump;
}

}  // namespace tactus
