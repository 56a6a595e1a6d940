// The C API's functions that a browser's module lacks: the library's own socket, saves and replays.
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "clients/c/core/calls.h"
#include "clients/c/native/replay_source.h"
#include "clients/c/native/save_source.h"
#include "clients/c/native/socket_source.h"
#include "sim/files/save_file.h"

namespace tactus::capi {
namespace {

tactus_code WithLocal(tactus_client client, FunctionRef<Status(Client&, LocalSource&)> call) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(LocalSource * source, self.local());
    return call(self, *source);
  });
}

// For what the CMake build can leave out.
[[maybe_unused]] tactus_code Refuse(tactus_client client, const char* reason) {
  return WithClient(client, [&](Client&) { return Status(ErrorCode::kUnimplemented, reason); });
}

[[maybe_unused]] tactus_code RefuseFiles(tactus_client client) {
  return Refuse(client, "this library has no saves or replays, because it was built with TACTUS_FILES off");
}

}  // namespace

extern "C" {

#ifdef TACTUS_NO_WEBSOCKET
TACTUS_API tactus_code tactus_connect(tactus_client client, const char*) {
  return Refuse(client, "this library was built with TACTUS_WEBSOCKET off: use tactus_connect_hosted");
}
#else
TACTUS_API tactus_code tactus_connect(tactus_client client, const char* url) {
  return WithClient(client, [&](Client& self) { return Connect<SocketSource>(self, url); });
}
#endif

TACTUS_API tactus_code tactus_keep_alive(tactus_client client, double now_ms) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.source().status());
    TACTUS_ASSIGN_OR_RETURN(const TimeSpan now, self.ToTime(now_ms));
    if (const Result<OnlineSource*> source = self.online(); source.ok()) (*source)->KeepAlive(now);
    return {};
  });
}

#ifdef TACTUS_NO_FILES
TACTUS_API tactus_code tactus_open_save(tactus_client client, const void*, uint32_t) {
  return RefuseFiles(client);
}
TACTUS_API tactus_code tactus_open_replay(tactus_client client, const void*, uint32_t) {
  return RefuseFiles(client);
}
TACTUS_API tactus_code tactus_save(tactus_client client, const uint8_t**, uint32_t*) {
  return RefuseFiles(client);
}
#else
TACTUS_API tactus_code tactus_open_save(tactus_client client, const void* bytes, uint32_t size) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.CheckNew());
    TACTUS_ASSIGN_OR_RETURN(const std::string_view file, CheckBytes(bytes, size, "bytes"));
    TACTUS_ASSIGN_OR_RETURN(const WorldState state, ReadSaveFile(self.games().registry(), file));
    TACTUS_ASSIGN_OR_RETURN(std::unique_ptr<SaveSource> source,
                            SaveSource::Open(state, self.options().session));
    self.StartLocal(std::move(source));
    return {};
  });
}

TACTUS_API tactus_code tactus_open_replay(tactus_client client, const void* bytes, uint32_t size) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.CheckNew());
    TACTUS_ASSIGN_OR_RETURN(const std::string_view file, CheckBytes(bytes, size, "bytes"));
    TACTUS_ASSIGN_OR_RETURN(std::unique_ptr<ReplayCursor> cursor,
                            ReplayCursor::Open(self.games().registry(), std::string(file)));
    self.StartLocal(std::make_unique<ReplaySource>(std::move(cursor), self.options().session.ghosts));
    return {};
  });
}

TACTUS_API tactus_code tactus_save(tactus_client client, const uint8_t** bytes, uint32_t* size) {
  return WithLocal(client, [&](Client& self, LocalSource& source) -> Status {
    TACTUS_ASSIGN_OR_RETURN(std::string file, WriteSaveFile(*source.confirmed_state()));
    return GiveBytes(self, std::move(file), bytes, size);
  });
}
#endif

TACTUS_API tactus_code tactus_add_player(tactus_client client, int64_t player, int64_t team) {
  return WithLocal(client, [&](Client&, LocalSource& source) {
    return source.AddPlayer(player, team < 0 ? std::nullopt : std::optional(team));
  });
}

TACTUS_API tactus_code tactus_remove_player(tactus_client client, int64_t player) {
  return WithLocal(client, [&](Client&, LocalSource& source) { return source.RemovePlayer(player); });
}

TACTUS_API tactus_code tactus_set_speed(tactus_client client, double speed) {
  return WithLocal(client, [&](Client&, LocalSource& source) { return source.SetSpeed(speed); });
}

TACTUS_API tactus_code tactus_step(tactus_client client, uint32_t ticks) {
  return WithLocal(client, [&](Client& self, LocalSource& source) {
    Status status = source.Step(ticks);
    self.Show();
    return status;
  });
}

TACTUS_API tactus_code tactus_seek(tactus_client client, int64_t tick) {
  return WithLocal(client, [&](Client& self, LocalSource& source) {
    Status status = source.Seek(tick);
    self.Show();
    return status;
  });
}

}  // extern "C"
}  // namespace tactus::capi
