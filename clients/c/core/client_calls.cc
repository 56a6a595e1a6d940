// The C API's functions that make, start and update a client.
#include <chrono>
#include <memory>
#include <utility>
#include "clients/c/core/calls.h"
#include "clients/c/core/snapshot_source.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::capi {
extern "C" {

TACTUS_API double tactus_now_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

TACTUS_API tactus_code tactus_get_games(const tactus_schema** games, uint32_t* count) {
  return Report([&]() -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(games, "games"));
    TACTUS_RETURN_IF_ERROR(CheckPointer(count, "count"));
    TACTUS_ASSIGN_OR_RETURN(const Games* all, Games::Get());
    *games = all->descriptions().data();
    *count = static_cast<uint32_t>(all->descriptions().size());
    return {};
  }());
}

TACTUS_API tactus_code tactus_create(tactus_client* client) {
  return Report([&]() -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(client, "client"));
    *client = 0;
    TACTUS_ASSIGN_OR_RETURN(*client, CreateClient());
    return {};
  }());
}

TACTUS_API tactus_code tactus_destroy(tactus_client client) { return Report(DestroyClient(client)); }

TACTUS_API tactus_code tactus_set_option_text(tactus_client client, int32_t option, const char* value) {
  return WithClient(client, [&](Client& self) -> Status {
    if (option != TACTUS_OPTION_TOKEN) TACTUS_RETURN_IF_ERROR(self.CheckNew());
    TACTUS_ASSIGN_OR_RETURN(const std::string_view text, CheckText(value, "value"));
    return self.options().SetText(option, text);
  });
}

TACTUS_API tactus_code tactus_set_option_integer(tactus_client client, int32_t option, int64_t value) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.CheckNew());
    return self.options().SetInteger(option, value);
  });
}

TACTUS_API tactus_code tactus_set_option_number(tactus_client client, int32_t option, double value) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.CheckNew());
    return self.options().SetNumber(option, value);
  });
}

TACTUS_API tactus_code tactus_add_server(tactus_client client, const char* address, const char* url) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view address_text, CheckText(address, "address"));
    TACTUS_ASSIGN_OR_RETURN(const std::string_view url_text, CheckText(url, "url"));
    return self.options().AddServer(address_text, url_text);
  });
}

TACTUS_API tactus_code tactus_connect_hosted(tactus_client client, const char* url) {
  return WithClient(client, [&](Client& self) { return Connect<OnlineSource>(self, url); });
}

TACTUS_API tactus_code tactus_open_snapshot(tactus_client client, const void* schema, uint32_t schema_size,
                                            const void* packed, uint32_t packed_size) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(self.CheckNew());
    TACTUS_ASSIGN_OR_RETURN(const std::string_view schema_bytes, CheckBytes(schema, schema_size, "schema"));
    TACTUS_ASSIGN_OR_RETURN(const std::string_view packed_bytes, CheckBytes(packed, packed_size, "packed"));
    TACTUS_ASSIGN_OR_RETURN(std::unique_ptr<Source> source,
                            OpenSnapshot(self.games(), schema_bytes, packed_bytes));
    self.Start(std::move(source));
    return {};
  });
}

TACTUS_API tactus_code tactus_update(tactus_client client, double now_ms) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(Source * source, self.source());
    TACTUS_ASSIGN_OR_RETURN(const TimeSpan now, self.ToTime(now_ms));
    Status status = source->Update(now);
    self.Show();
    return status;
  });
}

TACTUS_API tactus_code tactus_leave(tactus_client client) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(Source * source, self.source());
    return source->Leave();
  });
}

TACTUS_API tactus_code tactus_get_status(tactus_client client, tactus_status* status) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(status, "status"));
    *status = {.player = -1, .state = TACTUS_STATE_NEW, .message = "", .resume_token = ""};
    if (const Result<Source*> source = self.source(); source.ok()) *status = (*source)->status();
    return {};
  });
}

TACTUS_API tactus_code tactus_get_stats(tactus_client client, tactus_stats* stats) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(stats, "stats"));
    TACTUS_ASSIGN_OR_RETURN(const Source* source, self.source());
    *stats = source->stats();
    return {};
  });
}

TACTUS_API tactus_code tactus_get_limits(tactus_client client, const uint8_t** bytes, uint32_t* size) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const OnlineSource* source, self.online());
    return GiveBytes(self, netplay::EncodeLimits(source->limits()), bytes, size);
  });
}

TACTUS_API tactus_code tactus_get_news(tactus_client client, tactus_news* news) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(news, "news"));
    *news = self.news().Describe();
    return {};
  });
}

TACTUS_API tactus_code tactus_take_outcome(tactus_client client, tactus_outcome* outcome) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(outcome, "outcome"));
    const netplay::CommandOutcome taken = self.TakeOutcome().value_or(netplay::CommandOutcome());
    *outcome = {taken.sequence, static_cast<tactus_code>(taken.status.code()),
                self.Keep(taken.status.message()).c_str()};
    return {};
  });
}

}  // extern "C"
}  // namespace tactus::capi
