#include <future>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/base/status.h"
#include "services/host/host.h"
#include "services/journal/history.h"
#include "sim/files/archive.h"

namespace tactus {

absl::StatusOr<SaveRecord> Host::CreateSave(const std::string& id, const std::string& save_id,
                                            const MakeReceipt<SaveRecord>& receipt) {
  RETURN_IF_ERROR(CheckStore());
  const IdLocks::Held lock = ids_.Lock(id);
  ASSIGN_OR_RETURN(const Tenure tenure, RequireTenure(id));
  ASSIGN_OR_RETURN(const WorldState state,
                   tenure.world->Ask([](WorldRunner& runner) { return runner.Copy(); }).get());
  ASSIGN_OR_RETURN(const std::string archive, ArchiveWorld(state));
  SaveRecord save{.world = id,
                  .id = save_id,
                  .create_time = absl::FromUnixMicros(absl::ToUnixMicros(absl::Now())),
                  .epoch = tenure.epoch,
                  .frame = static_cast<int64_t>(state.frame()),
                  .tick = state.tick(),
                  .hash = state.Hash(),
                  .entity_count = static_cast<int64_t>(state.entity_count()),
                  .paused = state.paused(),
                  .size_bytes = std::ssize(archive)};
  RETURN_IF_ERROR(store_.CreateSave(save, archive, limits().max_saves_per_world,
                                    {tenure.lease.fence, receipt ? receipt(save) : std::nullopt}));
  const std::string note = absl::StrCat("admin saved tick ", save.tick, " as '", save_id, "'");
  tenure.world->Ask([&](WorldRunner& runner) { runner.Log(note); }).get();
  return save;
}

absl::StatusOr<std::vector<SaveRecord>> Host::ListSaves(const std::string& id, SaveScope scope,
                                                        std::string_view after, int64_t limit) {
  ASSIGN_OR_RETURN(std::vector<SaveRecord> saves, store_.ListSaves(id, scope, after, limit));
  if (saves.empty() && after.empty() && !id.empty()) RETURN_IF_ERROR(store_.FindWorld(id).status());
  return saves;
}

absl::StatusOr<WorldInfo> Host::RestoreSave(const std::string& id, SaveScope scope,
                                            const std::string& save_id,
                                            const MakeReceipt<WorldInfo>& receipt) {
  RETURN_IF_ERROR(CheckStore());
  const IdLocks::Held lock = ids_.Lock(id);
  ASSIGN_OR_RETURN(const std::string archive, store_.ReadSave(id, scope, save_id));
  ASSIGN_OR_RETURN(const WorldState state, About("save '" + save_id + "'", UnarchiveWorld(games_, archive)));
  return Install(id, World(state, world_options_), absl::StrCat("admin restored the save '", save_id, "'"),
                 receipt);
}

absl::Status Host::DeleteSave(const std::string& id, SaveScope scope, const std::string& save_id,
                              const std::optional<Receipt>& receipt) {
  RETURN_IF_ERROR(CheckStall());
  const IdLocks::Held lock = ids_.Lock(id);
  const absl::StatusOr<Tenure> tenure = RequireTenure(id);
  if (!tenure.ok() && !absl::IsNotFound(tenure.status())) return tenure.status();
  RETURN_IF_ERROR(store_.DeleteSave(id, scope, save_id, {tenure.ok() ? tenure->lease.fence : 0, receipt}));
  const std::string note = absl::StrCat("admin deleted the save '", save_id, "'");
  if (tenure.ok()) tenure->world->Ask([&](WorldRunner& runner) { runner.Log(note); }).get();
  return absl::OkStatus();
}

absl::StatusOr<std::string> Host::ReadSave(const std::string& id, SaveScope scope,
                                           const std::string& save_id) {
  ASSIGN_OR_RETURN(std::string archive, store_.ReadSave(id, scope, save_id));
  RETURN_IF_ERROR(About(absl::StrCat("save '", save_id, "'"), ToAbsl(CheckArchive(archive))));
  return archive;
}

absl::StatusOr<WorldInfo> Host::ImportWorld(const std::string& id, const WorldState& state, bool replace,
                                            const MakeReceipt<WorldInfo>& receipt) {
  RETURN_IF_ERROR(CheckStore());
  const IdLocks::Held lock = ids_.Lock(id);
  if (!replace) RETURN_IF_ERROR(CheckIdIsFree(id));
  return Install(id, World(state, world_options_), "admin imported a save file", receipt);
}

absl::StatusOr<StoredPast> Host::FlushPast(const std::string& id) {
  const IdLocks::Held lock = ids_.Lock(id);
  ASSIGN_OR_RETURN(const Tenure tenure, RequireTenure(id));
  const auto durable = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> stored = durable->get_future();
  const auto copy = [&](WorldRunner& runner) {
    absl::StatusOr<WorldState> state = runner.Copy();
    if (state.ok()) runner.journal().WhenDurable([durable](const absl::Status& s) { durable->set_value(s); });
    return state;
  };
  const absl::StatusOr<WorldState> state = tenure.world->Ask(copy).get();
  if (state.ok()) RETURN_IF_ERROR(stored.get());
  ASSIGN_OR_RETURN(const WorldRecord record, FlushHistory(id));
  if (state.ok())
    return StoredPast{store_, record, {static_cast<int64_t>(state->frame()), state->tick()}, state->Hash()};
  ASSIGN_OR_RETURN(const HistoryPoint head, store_.ReadHead(record.lease.history));
  return StoredPast{store_, record, head};
}

}  // namespace tactus
