// What every function of the C API does: it checks its handle and its pointers, and reports its error.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "clients/c/core/client.h"
#include "clients/c/core/field_path.h"
#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "tactus.h"

namespace tactus::capi {

// In one process.
inline constexpr size_t kMaxClients = 65'536;

// Gives the code, and keeps an error's message for tactus_error_message.
tactus_code Report(const Status& status);

Result<tactus_client> CreateClient();
Status DestroyClient(tactus_client handle);
// Runs the call, unless the handle is not a client's or another call is using it.
tactus_code WithClient(tactus_client handle, FunctionRef<Status(Client&)> call);
// The same, for a call that needs the first state.
tactus_code WithWorld(tactus_client handle, FunctionRef<Status(Client&, ShownWorld&)> call);

// Each names the parameter in its error.
Status CheckPointer(const void* pointer, std::string_view name);
template <class T>
Status CheckPointer(T** pointer, std::string_view name) {
  return CheckPointer(static_cast<const void*>(pointer), name);
}
Result<std::string_view> CheckText(const char* text, std::string_view name);
// No bytes need no pointer.
Result<std::string_view> CheckBytes(const void* bytes, uint32_t size, std::string_view name);

// Gives the program some bytes, which the client keeps until its next call.
Status GiveBytes(Client& client, std::string answer, const uint8_t** bytes, uint32_t* size);
Result<FieldPath> ParsePath(const ShownWorld& world, const char* path);

// Starts the client on an OnlineSource of this class.
template <class Kind>
Status Connect(Client& client, const char* url) {
  TACTUS_RETURN_IF_ERROR(client.CheckNew());
  TACTUS_ASSIGN_OR_RETURN(const std::string_view text, CheckText(url, "url"));
  TACTUS_ASSIGN_OR_RETURN(ServerUrl home, ServerUrl::Parse(text));
  return client.StartOnline(std::make_unique<Kind>(client.games(), client.options(), std::move(home)));
}

}  // namespace tactus::capi
