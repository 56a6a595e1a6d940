#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/shared_flags.h"
#include "services/cli/value_text.h"

ABSL_FLAG(std::string, rate, "0", "At most this many snapshots a second; 0 is every frame");

namespace tactus::cli {
namespace {

// Joins the messages of each snapshot, and prints a line for it.
class SnapshotPrinter {
 public:
  explicit SnapshotPrinter(Output& out) : out_(out) {}

  absl::Status Receive(v1::Snapshot& part) {
    bytes_ += part.ByteSizeLong();
    if (snapshot_.more()) {
      const int64_t missed_events = snapshot_.missed_events() + part.missed_events();
      snapshot_.MergeFrom(part);
      snapshot_.set_more(part.more());
      snapshot_.set_missed_events(missed_events);
    } else {
      snapshot_.Swap(&part);
    }
    if (snapshot_.more()) return absl::OkStatus();
    despawned_ = 0;
    UpdateKnownGhosts();
    RETURN_IF_ERROR(out_.WriteLine(WantsJson() ? JsonLine() : TextLine()));
    bytes_ = 0;
    return absl::OkStatus();
  }

 private:
  void UpdateKnownGhosts() {
    if (snapshot_.full()) known_.clear();
    for (const int64_t id : snapshot_.despawned()) despawned_ += known_.erase(id);
    for (const int64_t id : snapshot_.left_view()) known_.erase(id);
    for (const v1::Ghost& ghost : snapshot_.ghosts()) {
      if (ghost.spawned() && ghost.kind() == v1::Ghost::KIND_UNSPECIFIED) known_.insert(ghost.id());
    }
  }

  std::string JsonLine() const {
    Json line = ToJson(snapshot_);
    line.Set("entities", known_.size());
    line.Set("bytes", bytes_);
    return line.text();
  }

  std::string TextLine() const {
    int spawned = 0;
    int changed = 0;
    // A ghost with a long buffer has several entries in a row.
    int64_t previous = -1;
    for (const v1::Ghost& ghost : snapshot_.ghosts()) {
      if (std::exchange(previous, ghost.id()) != ghost.id() && known_.contains(ghost.id()))
        ++(ghost.spawned() ? spawned : changed);
    }
    return absl::StrFormat(
        "tick %d%s%s: %d entities, %d spawned, %d changed, %d despawned, %d events, %d bytes",
        snapshot_.tick(), snapshot_.paused() ? ", paused" : "", snapshot_.full() ? ", full" : "",
        known_.size(), spawned, changed, despawned_, snapshot_.events_size(), bytes_);
  }

  Output& out_;
  v1::Snapshot snapshot_;
  size_t bytes_ = 0;
  size_t despawned_ = 0;
  // Entities only, and so no singletons or seats.
  absl::flat_hash_set<int64_t> known_;
};

absl::Status Watch(const Invocation& call) {
  v1::StreamSnapshotsRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), WorldName(call));
  if (const std::optional<int64_t> count = absl::GetFlag(FLAGS_count)) {
    RETURN_IF_ERROR(CheckRange("--count", *count, 1, INT32_MAX));
    request.set_max_snapshots(static_cast<int32_t>(*count));
  }
  if (const std::optional<int64_t> player = absl::GetFlag(FLAGS_player)) request.set_player(*player);
  ASSIGN_OR_RETURN(const double rate, ParseNumber("--rate", absl::GetFlag(FLAGS_rate)));
  request.set_max_rate(rate);
  SnapshotPrinter printer(call.out);
  return Client().StreamSnapshots(request, [&](v1::Snapshot& part) { return printer.Receive(part); });
}

}  // namespace

std::vector<Subcommand> WatchCommands() {
  const std::vector<Option> options = {
      {.name = "count", .value = "N", .help = "End after N snapshots"},
      {"rate", "HZ"},
      {.name = "player", .value = "P", .help = "See what this player sees, and receive its events"},
      kServerOption};
  return {{"watch", "NAME", "Print a line for each snapshot of a world", options, Watch,
           "With --json, each line also holds what changed. A paused world sends one snapshot, and then\n"
           "one for each change.\n"}};
}

}  // namespace tactus::cli
