// The C API's functions by which a program drives its own socket.
#include <string>
#include "clients/c/core/calls.h"
#include "sim/base/text.h"

namespace tactus::capi {
namespace {

tactus_code WithSocket(tactus_client client, double now_ms,
                       FunctionRef<Status(OnlineSource&, TimeSpan)> call) {
  return WithClient(client, [&](Client& self) -> Status {
    TACTUS_ASSIGN_OR_RETURN(OnlineSource * source, self.online());
    if (!source->is_hosted())
      return FailedPrecondition(
          "the client has the library's own socket: start it with tactus_connect_hosted");
    TACTUS_ASSIGN_OR_RETURN(const TimeSpan now, self.ToTime(now_ms));
    return call(*source, now);
  });
}

}  // namespace

extern "C" {

TACTUS_API tactus_code tactus_socket_next(tactus_client client, double now_ms, tactus_bool can_send,
                                          tactus_socket_action* action) {
  return WithSocket(client, now_ms, [&](OnlineSource& source, TimeSpan now) -> Status {
    TACTUS_RETURN_IF_ERROR(CheckPointer(action, "action"));
    *action = source.NextAction(now, can_send != 0);
    return {};
  });
}

TACTUS_API tactus_code tactus_socket_receive(tactus_client client, double now_ms, const void* bytes,
                                             uint32_t size) {
  return WithSocket(client, now_ms, [&](OnlineSource& source, TimeSpan now) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view message, CheckBytes(bytes, size, "bytes"));
    source.Receive(message, now);
    return {};
  });
}

TACTUS_API tactus_code tactus_socket_receive_text(tactus_client client, double now_ms, const char* text) {
  return WithSocket(client, now_ms, [&](OnlineSource& source, TimeSpan now) -> Status {
    TACTUS_ASSIGN_OR_RETURN(const std::string_view message, CheckText(text, "text"));
    source.ReceiveText(message, now);
    return {};
  });
}

TACTUS_API tactus_code tactus_socket_end(tactus_client client, double now_ms, tactus_code code,
                                         const char* message) {
  return WithSocket(client, now_ms, [&](OnlineSource& source, TimeSpan now) -> Status {
    if (code < TACTUS_OK || code > TACTUS_UNAUTHENTICATED)
      return InvalidArgument(Concat("no error code has the number ", code));
    TACTUS_ASSIGN_OR_RETURN(const std::string_view cause, CheckText(message, "message"));
    source.OnEnd({static_cast<ErrorCode>(code), std::string(cause)}, now);
    return {};
  });
}

}  // extern "C"
}  // namespace tactus::capi
