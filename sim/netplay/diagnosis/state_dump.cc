#include "sim/netplay/diagnosis/state_dump.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/check.h"
#include "sim/base/hasher.h"
#include "sim/base/prefetch.h"
#include "sim/base/text.h"
#include "sim/ecs/table_view.h"
#include "sim/math/wide.h"
#include "sim/netplay/diagnosis/dump_layout.h"

namespace tactus {

using internal::BufferHandle;
using internal::IdPool;
using internal::Table;
using internal::TableView;

// Writes the layout of dump_layout.h over a dump's old lanes.
class StateDump::Writer {
 public:
  Writer(const Game& game, TableView view, StateDump& dump)
      : game_(game), view_(view), lanes_(dump.lanes_), parts_(dump.parts_) {
    parts_.assign(1, Part());
  }

  size_t size() const { return size_; }

  void Add(uint64_t word) { *Reserve(1) = static_cast<Lane>(word); }

  void AddDomain(Domain domain) {
    const IdPool& ids = view_.ids(domain);
    parts_.push_back({1 + static_cast<uint32_t>(domain), size_});
    Add(ids.slots().size());
    const size_t free_count = AddCounter();
    for (uint32_t slot = ids.first_free(); slot != 0; slot = ids.slots()[slot].row) {
      Add(Entity(domain, slot, ids.slots()[slot].generation).id());
      ++lanes_[free_count];
    }
    const size_t table_count = AddCounter();
    PrefetchKeys(domain);
    for (const Table* table : view_.tables(domain)) {
      if (table->size() == 0) continue;
      AddTable(*table);
      ++lanes_[table_count];
    }
  }

 private:
  // A step does not read them, so they are seldom in the cache.
  void PrefetchKeys(Domain domain) const {
    for (const Table* table : view_.tables(domain)) internal::Prefetch(&table->archetype().key());
    for (const Table* table : view_.tables(domain))
      internal::PrefetchAll(std::span(table->archetype().key().components));
  }

  void AddTable(const Table& table) {
    const internal::ArchetypeKey& key = table.archetype().key();
    parts_.push_back({1 + static_cast<uint32_t>(kDomainCount) + table.index(), size_});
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
    Lane* const header = Reserve(4);
    header[0] = static_cast<Lane>(NameHash(game_.NameOf(type)));
    header[1] = static_cast<Lane>(type.signature);
    header[2] = type.lane_count;
    header[3] = type.is_buffer() ? 1 : 0;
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
  std::vector<Part>& parts_;
  size_t size_ = 0;
};

namespace {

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

// A delta: the target's frame and lane count, and then its parts. A part is its length, where its base begins
// in the source, and the base's length. Past the base it starts from zeros. Then come the lanes that differ,
// each as 1 plus the gap since the last and the difference, and a 0.
constexpr size_t kMaxVarintBytes = 10;
constexpr size_t kBlockLanes = 32;

// As ByteWriter::Unsigned, where there is known to be room.
char* PutVarint(uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

void WriteDifferences(std::span<const Lane> base, std::span<const Lane> lanes, std::string& bytes) {
  size_t next = 0;
  for (size_t first = 0; first < lanes.size(); first += kBlockLanes) {
    const size_t end = std::min(first + kBlockLanes, lanes.size());
    if (end <= base.size() && std::equal(&lanes[first], lanes.data() + end, &base[first])) continue;
    std::array<char, kBlockLanes * 2 * kMaxVarintBytes> block;
    char* out = block.data();
    for (size_t i = first; i < end; ++i) {
      const Lane difference = WrappingSub(lanes[i], i < base.size() ? base[i] : 0);
      if (difference == 0) continue;
      out = PutVarint(ZigZag(difference), PutVarint(1 + i - next, out));
      next = i + 1;
    }
    bytes.append(block.data(), static_cast<size_t>(out - block.data()));
  }
  bytes.push_back(0);
}

}  // namespace

void StateDump::Capture(const WorldState& state) {
  const TableView view(state);
  Writer out(state.content().game(), view, *this);
  out.Add(static_cast<uint64_t>(state.tick()));
  for (const uint64_t word : view.random().state()) out.Add(word);
  out.Add(view.HashModules().value_or(0));
  for (const Domain domain : kDomains) out.AddDomain(domain);
  size_ = out.size();
  frame_ = state.frame();
}

std::span<const Lane> StateDump::LanesOf(size_t part) const {
  const size_t end = part + 1 < parts_.size() ? parts_[part + 1].begin : size_;
  return lanes().first(end).subspan(part == 0 ? 0 : parts_[part].begin);
}

std::string StateDump::DeltaTo(const StateDump& target) const {
  std::string bytes;
  bytes.reserve(target.size_);
  ByteWriter out(bytes);
  out.Unsigned(target.frame_);
  out.Unsigned(target.size_);
  // Parts keep their order, so the search for one starts after the last that was found.
  auto unmatched = parts_.begin();
  for (size_t part = 0; part < target.part_count(); ++part) {
    const std::span<const Lane> wanted = target.LanesOf(part);
    const auto same =
        std::ranges::find(unmatched, parts_.end(), part == 0 ? 0 : target.parts_[part].key, &Part::key);
    std::span<const Lane> base = lanes().first(0);
    if (same != parts_.end()) {
      base = LanesOf(static_cast<size_t>(same - parts_.begin()));
      base = base.first(std::min(base.size(), wanted.size()));
      unmatched = same + 1;
    }
    out.Unsigned(wanted.size());
    out.Unsigned(static_cast<uint64_t>(base.data() - lanes_.data()));
    out.Unsigned(base.size());
    WriteDifferences(base, wanted, bytes);
  }
  bytes.shrink_to_fit();
  return bytes;
}

StateDump StateDump::ApplyDelta(std::string_view delta) const {
  ByteReader in(delta);
  const auto read_size = [&in] { return static_cast<size_t>(in.Unsigned()); };
  StateDump target;
  target.frame_ = in.Unsigned();
  target.lanes_.resize(read_size());
  while (target.size_ < target.lanes_.size()) {
    Lane* next = &target.lanes_[target.size_];
    target.size_ += read_size();
    const Lane* const base = lanes_.data() + read_size();
    std::copy_n(base, read_size(), next);
    for (size_t step = read_size(); step != 0; step = read_size()) {
      next += step;
      next[-1] = WrappingAdd(next[-1], in.Signed());
    }
    TACTUS_CHECK(in.ok(), "a delta is whole");
  }
  return target;
}

void StateDump::CopyFrom(const StateDump& source) {
  if (lanes_.size() < source.size_) {
    // Growing it would double it.
    lanes_ = std::vector<Lane>(source.size_ + source.size_ / 8);
  }
  std::ranges::copy(source.lanes(), lanes_.begin());
  size_ = source.size_;
  parts_ = source.parts_;
  frame_ = source.frame_;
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
