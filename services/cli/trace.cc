#include "services/cli/trace.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "services/base/status.h"
#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/world_view.h"
#include "sim/math/wide.h"

namespace tactus::cli {
namespace {

constexpr std::string_view kHeader = "tick,id,x,y\n";
constexpr size_t kBufferBytes = 256 << 10;
constexpr size_t kMaxDigits = 20;
constexpr size_t kMaxRowBytes = 4 * (kMaxDigits + 1);

int64_t Thousandths(Fixed value) { return MulDiv(value.raw(), 1000, Fixed::kRawOne); }

char* AppendCell(char* at, std::integral auto number, char separator) {
  at = std::to_chars(at, at + kMaxDigits, number).ptr;
  *at = separator;
  return at + 1;
}

}  // namespace

TraceWriter::TraceWriter(Output file) : file_(std::move(file)), buffer_(kHeader), used_(kHeader.size()) {
  buffer_.resize(kBufferBytes);
}

absl::Status TraceWriter::Add(const WorldState& state) {
  CollectRows(state);
  const std::string tick = Concat(state.tick(), ",");
  for (const Row& row : rows_) {
    if (used_ + kMaxRowBytes > buffer_.size()) RETURN_IF_ERROR(Flush());
    char* at = std::ranges::copy(tick, buffer_.data() + used_).out;
    at = AppendCell(at, row.id, ',');
    at = AppendCell(at, row.x, ',');
    used_ = AppendCell(at, row.y, '\n') - buffer_.data();
  }
  return absl::OkStatus();
}

absl::Status TraceWriter::Finish() {
  RETURN_IF_ERROR(Flush());
  return file_.Close();
}

void TraceWriter::CollectRows(const WorldState& state) {
  rows_.clear();
  const WorldView view(state);
  state.ForEachEntity(Domain::kGame, 0, [&](Entity entity) {
    if (const Position* position = view.Find<Position>(entity)) {
      rows_.push_back({entity.id(), Thousandths(position->value.x), Thousandths(position->value.y)});
    }
    return true;
  });
  // The order of slots is that of ids until a slot is reused.
  if (!std::ranges::is_sorted(rows_, {}, &Row::id)) std::ranges::sort(rows_, {}, &Row::id);
}

absl::Status TraceWriter::Flush() { return file_.Write({buffer_.data(), std::exchange(used_, 0)}); }

}  // namespace tactus::cli
