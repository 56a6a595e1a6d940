#include "sim/netplay/diagnosis/synctest.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/text.h"
#include "sim/ecs/settings.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/netplay/random_play/random_players.h"

namespace tactus {
namespace {

struct CheckText {
  std::string_view name;
  std::string_view other_side;
  std::string_view likely_cause;
};

constexpr std::array<CheckText, 4> kCheckTexts = {{
    {"save", "saved", "a write through a const reference or a kept pointer, which saves and rewinds miss"},
    {"twin", "second world", "a static or global variable, an address, a clock or uninitialised memory"},
    {"rewind", "after a rewind", "state kept outside the world, such as in a member of the system"},
    {"reload", "reloaded", "state that a new world lacks, such as a member of the system"},
}};

const CheckText& TextOf(SyncCheck check) { return kCheckTexts[static_cast<size_t>(check)]; }

bool Equal(const StateDump& a, const StateDump& b) { return std::ranges::equal(a.lanes(), b.lanes()); }

// The first run of a frame. A fault may not happen twice alike, so every stage is kept, not run again.
class FrameRecord {
 public:
  Frame frame;

  void Clear() { dump_of_stage_.clear(); }

  // Stages that change nothing share a dump. Returns whether this one has its own.
  bool AddStage(const WorldState& state) {
    const size_t next = dump_of_stage_.empty() ? 0 : dump_of_stage_.back() + 1;
    if (next == dumps_.size()) dumps_.emplace_back();
    dumps_[next].Capture(state);
    const bool changed = next == 0 || !Equal(dumps_[next], dumps_[next - 1]);
    dump_of_stage_.push_back(changed ? next : next - 1);
    return changed;
  }

  const StateDump& After(size_t stage) const { return dumps_[dump_of_stage_[stage]]; }
  const StateDump& last() const { return dumps_[dump_of_stage_.back()]; }

 private:
  std::vector<StateDump> dumps_;
  std::vector<size_t> dump_of_stage_;
};

// Observes all of its worlds, of which one steps at a time.
class SyncTester final : private StepObserver {
 public:
  explicit SyncTester(const SyncTestOptions& options)
      : options_(options),
        players_{.count = options.players, .send_commands = true},
        frames_random_(options.seed, 0),
        guesses_random_(options.seed, 1),
        records_(static_cast<size_t>(options.depth) + 1),
        saves_(records_.size()) {}

  Result<SyncTestReport> Run(FunctionRef<Result<World>(const WorldOptions&)> make_world) {
    Result<World> first = make_world({.observer = this});
    if (!first.ok()) return first.status();
    Result<World> twin = make_world({.observer = this});
    if (!twin.ok()) return twin.status();
    RecordOf(0).AddStage(first->state());
    Compare(SyncCheck::kTwin, {}, RecordOf(0).last(), twin->state());
    first->Save(saved_stage_);
    first->Save(SaveOf(0));
    World rewinder(SaveOf(0), {.observer = this});
    const int64_t start = report_.tick = first->state().tick();
    for (int64_t number = 1; report_.tick - start < options_.ticks && !report_.fault; ++number) {
      const Status status = CheckFrame(number, *first, *twin, rewinder);
      // A difference comes before the failure that it leads to.
      if (!status.ok() && !report_.fault) return status;
      report_.tick = first->state().tick();
    }
    return std::move(report_);
  }

 private:
  // Frames are numbered from 1, and 0 stands for the start.
  FrameRecord& RecordOf(int64_t number) {
    return records_[static_cast<size_t>(number % std::ssize(records_))];
  }
  WorldState& SaveOf(int64_t number) { return saves_[static_cast<size_t>(number % std::ssize(saves_))]; }

  Status CheckFrame(int64_t number, World& first, World& twin, World& rewinder) {
    const std::string image = WriteImage(first.state());
    FrameRecord& record = RecordOf(number);
    record.Clear();
    record.frame = RandomFrame(first.state(), frames_random_, players_);
    TACTUS_RETURN_IF_ERROR(Step(first, record, SyncCheck::kSave));
    if (!report_.fault) report_.commands.Add(first.state().content().game(), record.frame, first.report());
    TACTUS_RETURN_IF_ERROR(Step(twin, record, SyncCheck::kTwin));
    TACTUS_RETURN_IF_ERROR(Rewind(rewinder, number));

    const Result<WorldState> loaded =
        ReadImage(first.state().content().shared_game(), image, RulesChoice::kRecorded);
    if (!loaded.ok()) return loaded.status().Within(Concat("the image of tick ", report_.tick));
    World fresh(*loaded, {.observer = this});
    Compare(SyncCheck::kReload, {}, RecordOf(number - 1).last(), fresh.state());
    return Step(fresh, record, SyncCheck::kReload);
  }

  Status Rewind(World& world, int64_t newest) {
    // A client goes on from a wrong guess that fails, too.
    (void)world.Step(RandomFrame(world.state(), guesses_random_, players_));
    const int64_t oldest = std::max<int64_t>(newest - options_.depth, 0);
    world.Restore(SaveOf(oldest));
    Compare(SyncCheck::kRewind, {}, RecordOf(oldest).last(), world.state());
    for (int64_t number = oldest + 1; number <= newest; ++number) {
      TACTUS_RETURN_IF_ERROR(Step(world, RecordOf(number), SyncCheck::kRewind));
      world.Save(SaveOf(number));
    }
    return {};
  }

  // kSave is the first run, which fills the record.
  Status Step(World& world, FrameRecord& record, SyncCheck check) {
    if (report_.fault) return {};
    record_ = &record;
    check_ = check;
    stage_ = 0;
    Status status = world.Step(record.frame);
    record_ = nullptr;
    if (check == SyncCheck::kSave) return status;
    ++report_.compared_frames;
    return status.Within(Concat("only in the ", NameOf(check), " check"));
  }

  void AfterStage(std::string_view system, const WorldState& state) override {
    if (record_ == nullptr) return;
    if (check_ != SyncCheck::kSave) return Compare(check_, system, record_->After(stage_++), state);
    saved_stage_.CopyFrom(state);
    if (record_->AddStage(state)) Compare(check_, system, record_->last(), saved_stage_);
  }

  void Compare(SyncCheck check, std::string_view system, const StateDump& expected, const WorldState& state) {
    if (report_.fault) return;
    actual_.Capture(state);
    if (Equal(expected, actual_)) return;
    report_.fault = {check, expected.tick(), std::string(system),
                     *DiffStates(state.content(), expected, actual_, options_.most_differences)};
  }

  const SyncTestOptions options_;
  const RandomPlayers players_;
  Random frames_random_;
  Random guesses_random_;
  // Rings, of the first run and of the rewinder's states.
  std::vector<FrameRecord> records_;
  std::vector<WorldState> saves_;
  WorldState saved_stage_;
  StateDump actual_;
  SyncTestReport report_;

  // Of the step in progress. Null for one that is not compared.
  FrameRecord* record_ = nullptr;
  SyncCheck check_ = SyncCheck::kSave;
  size_t stage_ = 0;
};

Result<SyncTestReport> Run(const SyncTestOptions& options,
                           FunctionRef<Result<World>(const WorldOptions&)> make_world) {
  if (options.depth < 1 || options.depth > kMaxSyncTestDepth)
    return InvalidArgument(Concat("depth must be from 1 to ", kMaxSyncTestDepth, ", not ", options.depth));
  if (options.players < 0 || options.players > kMaxPlayers)
    return InvalidArgument(Concat("players must be from 0 to ", kMaxPlayers, ", not ", options.players));
  return SyncTester(options).Run(make_world);
}

}  // namespace

Result<SyncTestReport> RunSyncTest(const Scene& scene, const SyncTestOptions& options) {
  return Run(options, [&](const WorldOptions& world) { return World::Create(scene, world); });
}

Result<SyncTestReport> RunSyncTest(const WorldState& start, const SyncTestOptions& options) {
  return Run(options, [&](const WorldOptions& world) { return Result<World>(World(start, world)); });
}

std::string_view NameOf(SyncCheck check) { return TextOf(check).name; }
std::string_view LikelyCause(SyncCheck check) { return TextOf(check).likely_cause; }

std::string ToString(const SyncFault& fault) {
  std::string text =
      Concat("Desync at tick ", fault.tick, ", ",
             fault.system.empty() ? "before any system ran" : "in system " + fault.system, "\n");
  for (const StateDifference& difference : fault.diff.differences)
    text += Concat("  ", ToString(difference, "first run", TextOf(fault.check).other_side), "\n");
  if (const size_t more = fault.diff.total - fault.diff.differences.size())
    text += Concat("  and ", more, " more\n");
  return Concat(text, "Likely cause: ", LikelyCause(fault.check), "\n");
}

}  // namespace tactus
