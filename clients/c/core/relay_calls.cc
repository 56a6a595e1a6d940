// The C API's functions for a relay world.
#include <string>
#include "clients/c/core/calls.h"

namespace tactus::capi {
namespace {

tactus_code WithRelay(tactus_client client, FunctionRef<Status(Client&, netplay::RelaySession&)> call) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(OnlineSource * source, self.online());
    TACTUS_ASSIGN_OR_RETURN(netplay::RelaySession * session, source->relay());
    Status status = call(self, *session);
    source->Flush();
    return status;
  });
}

}  // namespace

extern "C" {

TACTUS_API tactus_code tactus_relay_get_news(tactus_client client, tactus_relay_news* news) {
  return WithRelay(client, [&](Client& self, netplay::RelaySession&) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(news, "news"));
    *news = self.relay_news().Describe();
    return {};
  });
}

TACTUS_API tactus_code tactus_relay_send_input(tactus_client client, const void* bytes, uint32_t size) {
  return WithRelay(client, [&](Client&, netplay::RelaySession& session) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view input, CheckBytes(bytes, size, "bytes"));
    return session.SetInput(input);
  });
}

TACTUS_API tactus_code tactus_relay_get_input(tactus_client client, int64_t tick, const uint8_t** bytes,
                                              uint32_t* size) {
  return WithRelay(client, [&](Client& self, netplay::RelaySession& session) {
    return GiveBytes(self, std::string(session.InputAt(tick)), bytes, size);
  });
}

TACTUS_API tactus_code tactus_relay_send_checksum(tactus_client client, int64_t tick, uint64_t checksum) {
  return WithRelay(
      client, [&](Client&, netplay::RelaySession& session) { return session.SendChecksum(tick, checksum); });
}

TACTUS_API tactus_code tactus_relay_upload_state(tactus_client client, int64_t tick, const void* bytes,
                                                 uint32_t size) {
  return WithRelay(client, [&](Client&, netplay::RelaySession& session) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view state, CheckBytes(bytes, size, "bytes"));
    return session.UploadState(tick, std::string(state));
  });
}

}  // extern "C"
}  // namespace tactus::capi
