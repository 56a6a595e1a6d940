#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "services/cli/commands.h"
#include "services/cli/resources.h"
#include "services/cli/value_text.h"

namespace tactus::cli {
namespace {

// Joins the messages of each snapshot, and prints a line for it.
class SnapshotPrinter {
 public:
  explicit SnapshotPrinter(const Invocation& call) : call_(call) {}

  absl::Status Receive(v1::Snapshot& part) {
    bytes_ += part.ByteSizeLong();
    TakeGhosts(part);
    const int64_t missed_events = snapshot_.missed_events() + part.missed_events();
    snapshot_.MergeFrom(part);
    snapshot_.set_more(part.more());
    snapshot_.set_missed_events(missed_events);
    if (part.more()) return absl::OkStatus();
    const size_t despawned = UpdateKnownGhosts();
    const std::string line = call_.json ? AsJson() : AsText(despawned);
    snapshot_.Clear();
    ghosts_.clear();
    ghosts_json_.clear();
    bytes_ = 0;
    return call_.out.WriteLine(line);
  }

 private:
  struct GhostEntry {
    int64_t id;
    bool spawned;
    bool is_entity;
  };

  // A ghost takes many times more memory as a message or a Json than as text, so only one part's are held.
  void TakeGhosts(v1::Snapshot& part) {
    for (const v1::Ghost& ghost : part.ghosts()) {
      ghosts_.push_back({ghost.id(), ghost.spawned(), ghost.kind() == v1::Ghost::KIND_UNSPECIFIED});
      if (call_.json)
        absl::StrAppend(&ghosts_json_, ghosts_json_.empty() ? "" : ",", JsonLine(ToJson(ghost)));
    }
    part.mutable_ghosts()->DeleteSubrange(0, part.ghosts_size());
  }

  // Returns how many of the known ones were despawned.
  size_t UpdateKnownGhosts() {
    if (snapshot_.full()) known_.clear();
    size_t despawned = 0;
    for (const int64_t id : snapshot_.despawned()) despawned += known_.erase(id);
    for (const int64_t id : snapshot_.left_view()) known_.erase(id);
    for (const GhostEntry& ghost : ghosts_) {
      if (ghost.spawned && ghost.is_entity) known_.insert(ghost.id);
    }
    return despawned;
  }

  std::string AsJson() const {
    Json json = ToJson(snapshot_);
    json["entities"] = known_.size();
    json["bytes"] = bytes_;
    std::string line = JsonLine(std::move(json));
    // An event can have the same key, but events come after the ghosts.
    constexpr std::string_view kGhostsStart = R"("ghosts":[)";
    line.insert(line.find(kGhostsStart) + kGhostsStart.size(), ghosts_json_);
    return line;
  }

  std::string AsText(size_t despawned) const {
    int spawned = 0;
    int changed = 0;
    // A ghost with a long buffer has several entries in a row.
    int64_t previous = -1;
    for (const GhostEntry& ghost : ghosts_) {
      if (ghost.id != previous && known_.contains(ghost.id)) ++(ghost.spawned ? spawned : changed);
      previous = ghost.id;
    }
    return absl::StrFormat(
        "tick %d%s%s: %d entities, %d spawned, %d changed, %d despawned, %d events, %d bytes",
        snapshot_.tick(), snapshot_.paused() ? ", paused" : "", snapshot_.full() ? ", full" : "",
        known_.size(), spawned, changed, despawned, snapshot_.events_size(), bytes_);
  }

  const Invocation& call_;
  // The parts so far of the next snapshot, without their ghosts, which are in the next two members.
  v1::Snapshot snapshot_;
  std::vector<GhostEntry> ghosts_;
  std::string ghosts_json_;
  size_t bytes_ = 0;
  // Entities only, and so no singletons or seats.
  absl::flat_hash_set<int64_t> known_;
};

struct WatchFlags {
  std::optional<int64_t> count;
  double rate = 0;
  std::optional<int64_t> player;

  void Declare(FlagSet& flags) {
    flags.Add("--count N", &count, "End after N snapshots").InRange(1, INT32_MAX);
    flags.Add("--rate HZ", &rate, "At most this many snapshots a second; otherwise every frame", ParseNumber);
    flags.Add("--player P", &player, "See what this player sees, and receive its events");
  }
};

absl::Status Watch(const Invocation& call, const WatchFlags& flags) {
  ASSIGN_OR_RETURN(auto request, RequestFor<v1::StreamSnapshotsRequest>(call));
  request.set_max_snapshots(static_cast<int32_t>(flags.count.value_or(0)));
  if (flags.player) request.set_player(*flags.player);
  request.set_max_rate(flags.rate);
  SnapshotPrinter printer(call);
  return Client(call.connection).StreamSnapshots(request, [&](v1::Snapshot& part) {
    return printer.Receive(part);
  });
}

}  // namespace

std::vector<Subcommand> WatchCommands() {
  return CallingServer(
      {{"watch", "NAME", "Print a line for each snapshot of a world", Watch,
        "With --json, each line also holds what changed. A paused world sends one snapshot, and then\n"
        "one for each change.\n"}});
}

}  // namespace tactus::cli
