#include "services/host/host.h"

#include <functional>
#include <future>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/base/status.h"
#include "services/host/one_off_job.h"
#include "services/host/task_pool.h"
#include "services/journal/history.h"
#include "services/store/archive.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus {
namespace {

// Checkpoints at shutdown share a commit until they reach this size.
constexpr size_t kCheckpointBatchBytes = size_t{32} << 20;

using Closing = std::pair<std::string, std::future<HostedWorld::Remains>>;

// Goes on after an error, to store all that it can.
absl::Status CheckpointAll(std::vector<Closing> worlds, Store& store) {
  absl::Status status;
  std::vector<CheckpointWrite> batch;
  size_t batch_bytes = 0;
  for (auto& [id, closing] : worlds) {
    const auto [epoch, world] = closing.get();
    if (!world) continue;
    const absl::StatusOr<WorldRecord> record = store.FindWorld(id);
    absl::StatusOr<Checkpoint> checkpoint = record.ok() ? MakeCheckpoint(world->state()) : record.status();
    if (!checkpoint.ok()) {
      status.Update(About(absl::StrCat("world '", id, "'"), checkpoint.status()));
      continue;
    }
    batch_bytes += checkpoint->archive.size();
    batch.push_back({.lease = record->lease, .checkpoint = *std::move(checkpoint), .clean = true});
    if (batch_bytes < kCheckpointBatchBytes) continue;
    status.Update(store.WriteCheckpoints(std::exchange(batch, {})).status());
    batch_bytes = 0;
  }
  if (!batch.empty()) status.Update(store.WriteCheckpoints(batch).status());
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Host>> Host::Start(std::shared_ptr<const Game> game, Store& store,
                                                  const Clock& clock, Metrics& metrics,
                                                  const HostOptions& options) {
  std::unique_ptr<Host> host(new Host(std::move(game), store, clock, metrics, options));
  RETURN_IF_ERROR(host->Recover());
  return host;
}

Host::Host(std::shared_ptr<const Game> game, Store& store, const Clock& clock, Metrics& metrics,
           const HostOptions& options)
    : game_(std::move(game)),
      types_hash_(ReplicatedTypesHash(*game_)),
      world_options_(options.world),
      store_(store),
      workers_(clock, options.threads),
      encoders_(clock, options.threads),
      disk_(clock, 1),
      log_(std::make_shared<AdminLog>(store, disk_, clock, metrics, options.limits.max_log_entries)),
      context_{clock,
               workers_,
               encoders_,
               *log_,
               metrics,
               options.clients,
               options.limits,
               [this](const std::string& id, int64_t epoch) {
                 RunOnce(disk_, [this, id, epoch] { Expire(id, epoch); });
               }} {}

Host::~Host() {
  if (const absl::Status status = Shutdown(); !status.ok()) LOG(ERROR) << status;
}

absl::Status Host::Recover() {
  RETURN_IF_ERROR(store_.RenewLeases("", absl::ZeroDuration()));
  RETURN_IF_ERROR(store_.EndLapsedLeases());
  ASSIGN_OR_RETURN(std::vector<WorldRecord> records, store_.ListWorlds({}));
  std::vector<std::string> ids;
  ids.reserve(records.size());
  for (const WorldRecord& record : records) ids.push_back(record.id());
  ASSIGN_OR_RETURN(records, store_.ClaimWorlds(ids));
  std::vector<absl::StatusOr<World>> worlds;
  std::vector<WorldRecord> running;
  for (const WorldRecord& record : records) {
    worlds.push_back(LoadAtTick(game_, store_, record, std::nullopt, world_options_));
    if (worlds.back().ok())
      running.push_back({.lease = record.lease, .epoch = record.epoch + (record.clean ? 0 : 1)});
  }
  // Before any world moves on from its checkpoint.
  RETURN_IF_ERROR(store_.UpdateWorlds(running).status());
  places_taken_ = std::ssize(records);
  for (size_t i = 0; i < records.size(); ++i) {
    const auto [id, epoch, clean] = std::tuple(records[i].id(), records[i].epoch, records[i].clean);
    if (!worlds[i].ok()) {
      Add(id, epoch, About("it cannot be loaded", worlds[i].status()));
    } else if (clean) {
      Add(id, epoch, std::move(worlds[i]));
    } else {
      const std::string note = "the world went back to its last checkpoint, after a crash or a failure";
      LOG(WARNING) << "world " << id << ": " << note;
      Add(id, epoch + 1, std::move(worlds[i]))->Ask([note](WorldRunner& runner) { runner.Log(note); });
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<World> Host::Load(const absl::StatusOr<std::string>& archive) const {
  RETURN_IF_ERROR(archive.status());
  ASSIGN_OR_RETURN(const WorldState state, Unarchive(game_, *archive));
  return World(state, world_options_);
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Host::Find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  if (shut_down_) return ShuttingDown();
  const auto found = worlds_.find(id);
  if (found == worlds_.end()) return absl::NotFoundError(absl::StrCat("world '", id, "' does not exist"));
  return found->second;
}

std::shared_ptr<Connection> Host::Connect(Transport& transport,
                                          const std::optional<netplay::Watch>& watch) const {
  const netplay::Timeouts& timeouts = context_.clients.timeouts;
  return std::make_shared<Connection>(
      context_, [this](std::string_view id) { return Find(id); }, transport,
      watch ? netplay::Session(timeouts, *watch)
            : netplay::Session(timeouts, types_hash_, ToHostTime(context_.clock.Now())));
}

absl::StatusOr<WorldInfo> Host::CreateWorld(const std::string& id, const Scene& scene, bool paused) {
  const std::lock_guard lock(MutexFor(id));
  if (Find(id).ok()) return absl::AlreadyExistsError(absl::StrCat("world '", id, "' already exists"));
  ASSIGN_OR_RETURN(World world, ToAbsl(World::Create(scene, world_options_)));
  if (paused) RETURN_IF_ERROR(ToAbsl(world.Step({.advance = false, .commands = {{PauseCommand{}}}})));
  ASSIGN_OR_RETURN(std::string archive, Archive(world.state()));
  return Install(id, std::move(world), std::move(archive), "admin created the world");
}

absl::StatusOr<WorldInfo> Host::Install(const std::string& id, World world, std::string archive,
                                        const std::string& action) {
  ASSIGN_OR_RETURN(const int64_t last_epoch, store_.LastEpoch(id));
  const WorldState& state = world.state();
  const NewHistory start{
      store_.FindWorld(id).value_or(WorldRecord{{id}}).lease,
      RulesOf(*game_),
      last_epoch + 1,
      {{static_cast<int64_t>(state.frame()), state.tick(), state.Hash()}, std::move(archive)}};
  std::shared_ptr<HostedWorld> hosted = Find(id).value_or(nullptr);
  if (hosted == nullptr) RETURN_IF_ERROR(TakePlace());
  if (absl::Status stored = store_.StartHistory(start).status(); !stored.ok()) {
    if (hosted == nullptr) FreePlace();
    return stored;
  }
  LOG(INFO) << "world " << id << ": " << action;
  const int64_t epoch = start.epoch;
  log_->Append(
      {.world = id, .epoch = epoch, .tick = world.state().tick(), .category = "world", .message = action});
  if (hosted != nullptr) {
    const auto replace = [&](WorldRunner& runner) {
      runner.Replace(std::move(world), epoch);
      return runner.Describe();
    };
    return hosted->Ask(replace).get();
  }
  // Described first, because it may tick as soon as it is added.
  WorldInfo info = DescribeWorld(id, epoch, world.state());
  info.hash = world.state().Hash();
  Add(id, epoch, std::move(world));
  return info;
}

std::vector<WorldInfo> Host::ListWorlds(std::string_view after, size_t limit) {
  std::vector<std::future<WorldInfo>> answers;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = worlds_.upper_bound(after); next != worlds_.end() && answers.size() < limit; ++next) {
      answers.push_back(next->second->Ask([](WorldRunner& runner) { return runner.Describe(); }));
    }
  }
  std::vector<WorldInfo> worlds;
  worlds.reserve(answers.size());
  for (std::future<WorldInfo>& answer : answers) worlds.push_back(answer.get());
  return worlds;
}

absl::Status Host::DeleteWorld(const std::string& id) {
  const std::lock_guard lock(MutexFor(id));
  ASSIGN_OR_RETURN(std::future<HostedWorld::Remains> closing, Remove(id, "was deleted"));
  closing.get();
  // The store drops the world's last entries now, before another world can take its id.
  log_->Flush().IgnoreError();
  return absl::OkStatus();
}

void Host::Expire(const std::string& id, int64_t epoch) {
  // It waits for no world, since the workers can stop meanwhile. A world that is left asks again.
  const std::unique_lock lock(MutexFor(id), std::try_to_lock);
  if (!lock || store_.LastEpoch(id).value_or(0) != epoch) return;
  if (Remove(id, "has expired").ok()) log_->Flush().IgnoreError();
}

absl::StatusOr<std::future<HostedWorld::Remains>> Host::Remove(const std::string& id, std::string_view how) {
  ASSIGN_OR_RETURN(const std::shared_ptr<HostedWorld> hosted, Find(id));
  ASSIGN_OR_RETURN(const WorldRecord record, store_.FindWorld(id));
  RETURN_IF_ERROR(store_.DeleteWorld(record.lease, std::nullopt));
  {
    const std::lock_guard map_lock(mutex_);
    worlds_.erase(id);
  }
  FreePlace();
  LOG(INFO) << "world " << id << " " << how;
  return hosted->Close(absl::NotFoundError(absl::StrCat("world '", id, "' ", how)));
}

absl::StatusOr<std::vector<LogRecord>> Host::ReadLog(const std::string& id, std::string_view category,
                                                     int64_t after, int64_t limit) {
  RETURN_IF_ERROR(Find(id).status());
  log_->Flush().IgnoreError();  // What is stored can be read even if the disk is full.
  return store_.ReadLog(id, category, after, limit);
}

absl::StatusOr<SaveRecord> Host::CreateSave(const std::string& id, const std::string& save_id) {
  const std::lock_guard lock(MutexFor(id));
  ASSIGN_OR_RETURN(const std::shared_ptr<HostedWorld> hosted, Find(id));
  ASSIGN_OR_RETURN(const WorldState state,
                   hosted->Ask([](WorldRunner& runner) { return runner.Copy(); }).get());
  ASSIGN_OR_RETURN(const int64_t epoch, store_.LastEpoch(id));
  ASSIGN_OR_RETURN(const std::string archive, Archive(state));
  SaveRecord save{.world = id,
                  .id = save_id,
                  .create_time = absl::FromUnixMicros(absl::ToUnixMicros(absl::Now())),
                  .epoch = epoch,
                  .frame = static_cast<int64_t>(state.frame()),
                  .tick = state.tick(),
                  .hash = state.Hash(),
                  .entity_count = static_cast<int64_t>(state.entity_count()),
                  .paused = state.paused(),
                  .size_bytes = std::ssize(archive)};
  RETURN_IF_ERROR(store_.CreateSave(save, archive, limits().max_saves_per_world, {}));
  const std::string note = absl::StrCat("admin saved tick ", save.tick, " as '", save_id, "'");
  hosted->Ask([&](WorldRunner& runner) { runner.Log(note); }).get();
  return save;
}

absl::StatusOr<std::vector<SaveRecord>> Host::ListSaves(const std::string& id, std::string_view after,
                                                        int64_t limit) {
  ASSIGN_OR_RETURN(std::vector<SaveRecord> saves, store_.ListSaves(id, after, limit));
  if (saves.empty() && after.empty()) RETURN_IF_ERROR(Find(id).status());
  return saves;
}

absl::StatusOr<WorldInfo> Host::RestoreSave(const std::string& id, const std::string& save_id) {
  const std::lock_guard lock(MutexFor(id));
  absl::StatusOr<std::string> archive = store_.ReadSave(id, save_id);
  RETURN_IF_ERROR(archive.status());
  absl::StatusOr<World> world = Load(archive);
  if (!world.ok()) return About(absl::StrCat("save '", save_id, "'"), world.status());
  return Install(id, *std::move(world), *std::move(archive),
                 absl::StrCat("admin restored the save '", save_id, "'"));
}

absl::Status Host::DeleteSave(const std::string& id, const std::string& save_id) {
  const std::lock_guard lock(MutexFor(id));
  RETURN_IF_ERROR(store_.DeleteSave(id, save_id, {}));
  if (const auto hosted = Find(id); hosted.ok()) {
    (*hosted)
        ->Ask(
            [&](WorldRunner& runner) { runner.Log(absl::StrCat("admin deleted the save '", save_id, "'")); })
        .get();
  }
  return absl::OkStatus();
}

absl::Status Host::Shutdown() {
  std::vector<Closing> closing;
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(shut_down_, true)) return absl::OkStatus();
    for (const auto& [id, hosted] : std::exchange(worlds_, {}))
      closing.emplace_back(id, hosted->Close(ShuttingDown()));
  }
  absl::Status status = CheckpointAll(std::move(closing), store_);
  for (Scheduler* scheduler : {&workers_, &encoders_, &disk_}) scheduler->Stop();
  log_->Flush().IgnoreError();
  return status;
}

absl::Status Host::TakePlace() {
  const std::lock_guard lock(mutex_);
  if (places_taken_ >= limits().max_worlds) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server has reached its limit of ", limits().max_worlds, " worlds"));
  }
  ++places_taken_;
  return absl::OkStatus();
}

void Host::FreePlace() {
  const std::lock_guard lock(mutex_);
  --places_taken_;
}

std::shared_ptr<HostedWorld> Host::Add(const std::string& id, int64_t epoch, absl::StatusOr<World> world) {
  std::shared_ptr<HostedWorld> hosted = HostedWorld::Start(context_, id, epoch, std::move(world));
  const std::lock_guard lock(mutex_);
  return worlds_[id] = std::move(hosted);
}

std::mutex& Host::MutexFor(std::string_view id) {
  return id_mutexes_[std::hash<std::string_view>()(id) % id_mutexes_.size()];
}

}  // namespace tactus
