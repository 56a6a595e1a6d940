#include "sim/netplay/diagnosis/state_dump.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/table_view.h"
#include "sim/math/wide.h"
#include "sim/netplay/diagnosis/dump_layout.h"

namespace tactus {
namespace {

using internal::BufferHandle;
using internal::IdPool;
using internal::Table;
using internal::TableView;

// Writes the layout of dump_layout.h over a vector's old lanes.
class DumpWriter {
 public:
  DumpWriter(const Game& game, TableView view, std::vector<Lane>& lanes)
      : game_(game), view_(view), lanes_(lanes) {}

  size_t size() const { return size_; }

  void Add(uint64_t word) { *Reserve(1) = static_cast<Lane>(word); }

  void AddDomain(Domain domain) {
    const IdPool& ids = view_.ids(domain);
    Add(ids.slots().size());
    const size_t free_count = AddCounter();
    for (uint32_t slot = ids.first_free(); slot != 0; slot = ids.slots()[slot].row) {
      Add(Entity(domain, slot, ids.slots()[slot].generation).id());
      ++lanes_[free_count];
    }
    const size_t table_count = AddCounter();
    for (const Table* table : view_.tables(domain)) {
      if (table->size() == 0) continue;
      AddTable(*table);
      ++lanes_[table_count];
    }
  }

 private:
  void AddTable(const Table& table) {
    const internal::ArchetypeKey& key = table.archetype().key();
    Add(key.prototype.hash());
    Add(table.size());
    table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
      std::memcpy(Reserve(rows), table.Entities(chunk), rows * sizeof(Entity));
    });
    Add(key.components.size());
    for (const RecordType* type : key.components) AddColumn(table, *type);
  }

  void AddColumn(const Table& table, const RecordType& type) {
    const uint32_t column = table.ColumnOf(type.index);
    Add(NameHash(game_.NameOf(type)));
    Add(type.signature);
    Add(type.lane_count);
    Add(type.is_buffer() ? 1 : 0);
    if (type.is_buffer()) {
      const size_t row_ends = size_;
      Reserve(table.size());
      Lane items = 0;
      for (uint32_t row = 0; row < table.size(); ++row) {
        const auto& handle = *reinterpret_cast<const BufferHandle*>(table.Cell(row, column));
        lanes_[row_ends + row] = items += handle.size;
        AddRecords(type, view_.Items(handle), handle.size);
      }
    } else {
      table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
        AddRecords(type, table.ColumnData(chunk, column), rows);
      });
    }
    const size_t disabled_count = AddCounter();
    for (uint32_t row = 0; type.options.enableable && row < table.size(); ++row) {
      if (table.Enabled(row, column)) continue;
      Add(row);
      ++lanes_[disabled_count];
    }
  }

  void AddRecords(const RecordType& type, const std::byte* records, size_t count) {
    if (type.lane_count > 0) type.pack(records, count, Reserve(count * type.lane_count));
  }

  // Returns the place of a new 0.
  size_t AddCounter() {
    Add(0);
    return size_ - 1;
  }

  Lane* Reserve(size_t count) {
    if (size_ + count > lanes_.size()) [[unlikely]]
      lanes_.resize(size_ + count + size_ / 8);
    return lanes_.data() + std::exchange(size_, size_ + count);
  }

  const Game& game_;
  const TableView view_;
  std::vector<Lane>& lanes_;
  size_t size_ = 0;
};

// A StateDump as bytes: format, frame, lane count, runs that cover the lanes, and a checksum of it all.
//
// A run is its length and a stride, then each lane's difference from the one a stride before it in the run,
// which is the same field of the previous entity. A byte before every eight says which are not 0.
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

void StateDump::Capture(const WorldState& state) {
  const TableView view(state);
  DumpWriter out(state.content().game(), view, lanes_);
  out.Add(static_cast<uint64_t>(state.tick()));
  for (const uint64_t word : view.random().state()) out.Add(word);
  out.Add(view.HashModules().value_or(0));
  for (const Domain domain : kDomains) out.AddDomain(domain);
  size_ = out.size();
  frame_ = state.frame();
}

uint64_t StateDump::Fingerprint() const {
  Hasher hasher;
  hasher.AddWords(lanes());
  return hasher.Finish();
}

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
